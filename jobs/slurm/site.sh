# shellcheck shell=bash
# Everything about your cluster. Edit this file, or set the same names in the environment.

# The program, on a file system that all nodes see: the one built or installed with these scripts.
if [[ -e $QAPX_SLURM_DIR/../../CMakeLists.txt ]]; then
  : "${QAPX:=$QAPX_SLURM_DIR/../../build/qapx}"
else
  : "${QAPX:=$QAPX_SLURM_DIR/../../../../bin/qapx}"
fi

# Empty means the cluster's default.
: "${QAPX_PARTITION:=}"
: "${QAPX_ACCOUNT:=}"

# One rank drives one GPU. For a CPU partition set the GPUs to 0, and the ranks to a node's cores.
: "${QAPX_GPUS_PER_NODE:=4}"
: "${QAPX_RANKS_PER_NODE:=$((QAPX_GPUS_PER_NODE > 0 ? QAPX_GPUS_PER_NODE : 1))}"
: "${QAPX_CPUS_PER_RANK:=1}"

# How srun starts MPI ranks; `srun --mpi=list` shows the choices.
: "${QAPX_MPI:=pmix}"

# Seconds before its time limit at which a job is told to write its results and stop.
: "${QAPX_WARNING_SECONDS:=120}"

# How often a long job may requeue itself, and the seconds between its checkpoints.
: "${QAPX_MAX_REQUEUES:=100}"
: "${QAPX_CHECKPOINT_SECONDS:=600}"

# Searches that fill one rank's device in the scaling sweep.
: "${QAPX_SEARCHES_PER_RANK:=$((QAPX_GPUS_PER_NODE > 0 ? 2048 : 8))}"

# 0 submits a job without having qapx check its arguments first.
: "${QAPX_CHECK:=1}"

# Runs before that check, and at the start of every job.
# Add lines such as: module load cuda openmpi hdf5
load_modules() {
  :
}
