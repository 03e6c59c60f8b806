#!/usr/bin/env bash
# One graph algorithm on 1, 2, 4, ... ranks up to the whole allocation, then a report.
#SBATCH --job-name=qapx-graphs
#SBATCH --nodes=4
#SBATCH --time=00:30:00
#SBATCH --output=%x-%j.out

# shellcheck source=common.sh
source "${QAPX_SLURM_DIR:?start this job with jobs/slurm/submit}/common.sh"

job_arguments graphs "$@"
for ((ranks = ${QAPX_FEWEST_RANKS:-1}; ranks < SLURM_NTASKS; ranks *= 2)); do
  "$launch" "$ranks" "$QAPX" "${arguments[@]}"
done
"$launch" "$SLURM_NTASKS" "$QAPX" "${arguments[@]}"
"$launch" 1 "$QAPX" stats "$log"
"$launch" 1 "$QAPX" report "$log" -o "$results.html"
