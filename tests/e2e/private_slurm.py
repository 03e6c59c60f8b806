"""A real Slurm of two nodes on loopback, with its own munge key, ports and state."""

import contextlib
import getpass
import os
import re
import socket
import subprocess
import tempfile
from pathlib import Path

from cluster import PATH, require_programs, unavailable, wait_for
from harness import output_of

NODES = ("node1", "node2")
GPUS_PER_NODE = 2
ENDED = {"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "NODE_FAIL"}

CONFIGURATION = """\
ClusterName=qapx
SlurmctldHost={host}({address})
SlurmctldPort={ports[0]}
CommunicationParameters={communication}
SlurmUser={user}
SlurmdUser={user}
# A requeued job waits until its old credential has expired.
AuthInfo=socket={folder}/munge.socket,cred_expire=10
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/%n
TmpFS={folder}/%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
MessageTimeout=60
KillWait=5
GresTypes=gpu
NodeName=DEFAULT CPUs=4 Gres=gpu:{gpus}
NodeName={nodes[0]} NodeHostname={host} NodeAddr={address} Port={ports[1]}
NodeName={nodes[1]} NodeHostname={host} NodeAddr={address} Port={ports[2]}
PartitionName=other Nodes=ALL Default=YES State=DOWN
PartitionName=test Nodes=ALL
"""


def free_ports(count):
    with contextlib.ExitStack() as stack:
        servers = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
        return [stack.enter_context(server).getsockname()[1] for server in servers]


def configure(folder):
    host = socket.gethostname().split(".")[0]
    # Slurm listens either on all addresses or on that of the host's name.
    address, communication = "127.0.0.1", "NoAddrCache"
    with contextlib.suppress(OSError):
        if (named := socket.gethostbyname(host)).startswith("127."):
            address, communication = named, "NoCtldInAddrAny,NoInAddrAny"
    (folder / "slurm.conf").write_text(
        CONFIGURATION.format(
            host=host,
            address=address,
            communication=communication,
            ports=free_ports(1 + len(NODES)),
            user=getpass.getuser(),
            folder=folder,
            nodes=NODES,
            gpus=GPUS_PER_NODE,
        )
    )
    # Slurm takes any device file for a GPU, and then schedules it as one. Its numbers must not
    # reach CUDA_VISIBLE_DEVICES, where they would hide a real GPU.
    for gpu in range(GPUS_PER_NODE):
        (folder / f"gpu{gpu}").symlink_to(os.devnull)
    gpus = f"{folder}/gpu[0-{GPUS_PER_NODE - 1}]"
    (folder / "gres.conf").write_text(f"Name=gpu File={gpus} Flags=no_gpu_env\n")
    # No control groups are used, but the plugin for version 2 would not load without systemd.
    (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
    for name in ("state", *NODES):
        (folder / name).mkdir()
    (folder / "munge.key").touch(mode=0o600)
    (folder / "munge.key").write_bytes(os.urandom(128))


class Slurm:
    def __init__(self, folder):
        self.folder = folder
        # Nothing of a real cluster, or of the user's site settings, may leak in.
        inherited = ("SLURM", "SBATCH", "SRUN", "SCANCEL", "SQUEUE", "SINFO", "QAPX_")
        self.env = {
            name: text for name, text in os.environ.items() if not name.startswith(inherited)
        }
        self.env |= {"PATH": PATH, "SLURM_CONF": str(folder / "slurm.conf")}
        # Both nodes are this machine, which Open MPI must not find out by other routes.
        self.env |= {"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"}
        self.env |= {"OMPI_MCA_pml": "ob1", "OMPI_MCA_mpi_yield_when_idle": "1"}

    def __call__(self, *words):
        return output_of(*words, env=self.env)

    def job(self, job_id):
        """The fields of `scontrol show job`."""
        return dict(re.findall(r"(\S+?)=(\S*)", self("scontrol", "show", "job", job_id)))

    def wait(self, job_id):
        wait_for(lambda: self.job(job_id)["JobState"] in ENDED, timeout=240)
        return self.job(job_id)

    def drain(self):
        self("scancel", "--partition=test")
        wait_for(lambda: not self("squeue", "--noheader", "--partition=test"))

    @contextlib.contextmanager
    def daemon(self, *words):
        with subprocess.Popen(words, env=self.env, stdin=subprocess.DEVNULL) as process:
            try:
                yield
            finally:
                process.terminate()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(timeout=30)
                process.kill()


@contextlib.contextmanager
def private_slurm():
    require_programs("munged", "slurmctld", "slurmd", "sbatch", "srun")
    if os.geteuid() != 0:
        unavailable("slurmd needs root")
    # Not under pytest's folder, whose path can be too long for a socket.
    with tempfile.TemporaryDirectory(prefix="qapx-") as name, contextlib.ExitStack() as stack:
        folder = Path(name)
        folder.chmod(0o755)
        configure(folder)
        slurm = Slurm(folder)
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        stack.enter_context(
            slurm.daemon("munged", "--foreground", f"--socket={folder}/munge.socket", *files)
        )
        wait_for((folder / "munge.socket").exists)
        stack.enter_context(slurm.daemon("slurmctld", "-D"))
        for node in NODES:
            stack.enter_context(slurm.daemon("slurmd", "-D", "-N", node))
        wait_for(lambda: slurm("sinfo", "--noheader", "-p", "test", "-o", "%t").split() == ["idle"])
        yield slurm
