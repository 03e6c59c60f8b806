#!/usr/bin/env bash
# Strong and weak scaling on 1, 2, 4, ... ranks up to the whole allocation, then a report.
#SBATCH --job-name=qapx-sweep
#SBATCH --nodes=4
#SBATCH --time=00:30:00
#SBATCH --output=%x-%j.out

# shellcheck source=common.sh
source "${QAPX_SLURM_DIR:?start this job with jobs/slurm/submit}/common.sh"

job_arguments sweep "$@"
python3 "$QAPX_SLURM_DIR/../scaling.py" --launcher "$launch" --max-ranks "$SLURM_NTASKS" \
  "${arguments[@]}"
"$launch" 1 "$QAPX" report "$log" -o "$results.html"
