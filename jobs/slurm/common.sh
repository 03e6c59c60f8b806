# shellcheck shell=bash
# The start of every job. Slurm runs a copy of the batch script, so `submit` passes this folder's
# path in QAPX_SLURM_DIR.

# shellcheck source=site.sh
source "$QAPX_SLURM_DIR/site.sh"
load_modules # Before `set -u`, which many module systems do not survive.
set -euo pipefail
# shellcheck source=arguments.sh
source "$QAPX_SLURM_DIR/arguments.sh"

# Some releases of Slurm 23.02 do not derive this from --ntasks-per-node.
: "${SLURM_NTASKS:=$((SLURM_JOB_NUM_NODES * ${SLURM_NTASKS_PER_NODE:-$QAPX_RANKS_PER_NODE}))}"

# All tasks of an array share one name, and a requeued job keeps its name.
results=$SLURM_JOB_NAME-${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}
# shellcheck disable=SC2034 # The batch scripts use these.
log=${QAPX_LOG:-$results.h5} launch=$QAPX_SLURM_DIR/launch
