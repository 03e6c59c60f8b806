#!/usr/bin/env bash
# One solve on all GPUs of all nodes. Shortly before the time limit it writes the best it has.
#SBATCH --job-name=qapx-solve
#SBATCH --nodes=2
#SBATCH --time=00:30:00
#SBATCH --output=%x-%j.out

# shellcheck source=common.sh
source "${QAPX_SLURM_DIR:?start this job with jobs/slurm/submit}/common.sh"

job_arguments solve "$@"
"$launch" "$SLURM_NTASKS" "$QAPX" "${arguments[@]}"
