#!/usr/bin/env bash
# Runs what needs PyTorch: `bench` or `fixtures`.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh

# PyPI's PyTorch for Linux brings gigabytes of CUDA libraries; conda-forge has a CPU build.
conda_env "$cache/bench-env" python=3.13 pytorch-cpu=2.14.1 transformers=5.9.0
python=$cache/bench-env/bin/python

case $1 in
bench)
	find_traces
	mkdir -p runs
	go run ./bench/train -data "$traces" -python "$python" >runs/bench.jsonl.partial
	mv runs/bench.jsonl.partial runs/bench.jsonl
	cat runs/bench.jsonl
	;;
fixtures) "$python" bench/fixtures.py ;;
*) die "unknown job $1" ;;
esac
