#!/bin/sh
#SBATCH --job-name=pepcheck
#SBATCH --cpus-per-task=1
#SBATCH --requeue
#
# One shard of a search, as a task of a Slurm job array. REPORTS is a folder that
# every node sees.
#
#   shard.sbatch COUNT REPORTS explore|test ARGUMENTS...
#
#   sbatch --wait --array=0-7 --time=60 shard.sbatch 8 reports explore big.pep --time 55m
#   pepcheck merge reports/*.json
#
# To run again the shards that merge names, change only --array, as in --array=2,5.
set -eu
count=$1 reports=$2 command=$3
shift 3
mkdir -p "$reports"

# A shard that finds no bug is inconclusive, status 3: the verdict is merge's.
pepcheck "$command" --shard "auto/$count" --jobs "${SLURM_CPUS_PER_TASK:-1}" --format json --out "$reports/schedules" "$@" \
  >"$reports/$SLURM_ARRAY_TASK_ID.json" || [ $? -eq 3 ]
