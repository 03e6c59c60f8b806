# shellcheck shell=bash
# The command line of each job. The job runs it, and `submit` has it checked beforehand.

# job_arguments JOB [USER'S ARGUMENT...] sets the array `arguments`. It reads `results`, `log` and,
# for a long job, `checkpoint` and `resumes`. It fails for a job that it does not know.
# shellcheck disable=SC2154 # The callers set those.
job_arguments() {
  local job=$1
  shift
  case $job in
    solve) arguments=(solve "$@" -o "$results.sln") ;;
    seeds)
      arguments=(solve "$@" --seed "$SLURM_ARRAY_TASK_ID" -o "${results}_$SLURM_ARRAY_TASK_ID.sln")
      ;;
    graphs) arguments=(graph "$@") ;;
    sweep) arguments=(--qapx "$QAPX" --searches-per-rank "$QAPX_SEARCHES_PER_RANK" "$@") ;;
    long)
      if [[ ${1:-} == graph ]]; then
        arguments=("$@" -o "$results.tsv")
      elif [[ ${1:-} == traffic ]]; then
        arguments=("$@" --links "$results.csv")
      else
        arguments=(solve "$@" --open-ended -o "$results.sln")
      fi
      arguments+=(--checkpoint "$checkpoint" --checkpoint-interval "$QAPX_CHECKPOINT_SECONDS")
      ((!resumes)) || arguments+=(--resume "$checkpoint")
      ;;
    *) return 1 ;;
  esac
  arguments+=(--log "$log")
}
