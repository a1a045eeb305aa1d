"""Run the benchmarks one after another: those named, or all that time a feature."""

import subprocess
import sys

from benchmarks.harness import options

TIMED = ("interfaces", "algorithms", "fitness", "sparql", "pages", "graph", "cluster")
OTHERS = ("quality", "ablation", "retraining", "crashes", "soak")

parser = options(__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(TIMED + OTHERS))
arguments = parser.parse_args()
if unknown := set(arguments.names).difference(TIMED, OTHERS):
    parser.error(f"no benchmark is called {', '.join(sorted(unknown))}")
failed = []
for name in arguments.names or TIMED:
    print(f"\n## {name}\n", flush=True)
    command = [sys.executable, "-m", f"benchmarks.{name}", "--data", arguments.data, *["--quick"] * arguments.quick]
    if subprocess.run(command, check=False).returncode:
        failed.append(name)
sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
