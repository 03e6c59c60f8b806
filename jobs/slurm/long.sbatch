#!/usr/bin/env bash
# A job that outlasts the time limit: on the warning signal it checkpoints and requeues itself,
# and each later start resumes. After a node failure it resumes from the last periodic checkpoint.
#SBATCH --job-name=qapx-long
#SBATCH --nodes=1
#SBATCH --time=04:00:00
#SBATCH --output=%x-%j.out
#SBATCH --open-mode=append
#SBATCH --requeue

# shellcheck source=common.sh
source "${QAPX_SLURM_DIR:?start this job with jobs/slurm/submit}/common.sh"

checkpoint=${QAPX_CHECKPOINT:-$results.ckpt}
resumes=0
if [[ -e $checkpoint ]]; then
  echo "resuming from $checkpoint"
  resumes=1
fi
job_arguments long "$@"

# A shell runs its traps only between commands or in `wait`, so the step goes to the background.
"$launch" "$SLURM_NTASKS" "$QAPX" "${arguments[@]}" &
step=$!
warned=0
trap 'warned=1; kill -USR1 "$step" || true' USR1 # srun passes it on to the ranks.
while kill -0 "$step" 2>/dev/null; do wait "$step" || true; done
status=0
wait "$step" || status=$?

# qapx exits with 4 after any signal, that of scancel too; only the warning means "go on later".
# A higher status is a step that the warning caught while it was still starting.
if ((warned && status >= 4)); then
  if ((${SLURM_RESTART_COUNT:-0} < QAPX_MAX_REQUEUES)); then
    echo "the time limit is near; requeueing"
    scontrol requeue "$SLURM_JOB_ID"
  else
    echo "not requeued again: set QAPX_CHECKPOINT=$checkpoint and submit anew to go on" >&2
  fi
fi
exit "$status"
