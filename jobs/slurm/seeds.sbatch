#!/usr/bin/env bash
# Independent solves, each seeded with its array index. All append to one log, which is safe on a
# shared file system.
#SBATCH --job-name=qapx-seeds
#SBATCH --array=1-10
#SBATCH --nodes=1
#SBATCH --time=00:30:00
#SBATCH --output=%x-%A_%a.out

# shellcheck source=common.sh
source "${QAPX_SLURM_DIR:?start this job with jobs/slurm/submit}/common.sh"

job_arguments seeds "$@"
"$launch" "$SLURM_NTASKS" "$QAPX" "${arguments[@]}"
