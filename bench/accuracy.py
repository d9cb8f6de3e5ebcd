"""Print every table of accuracy."""

from harness import report  # isort: skip

import accuracy_defaults
import accuracy_silhouettes
import accuracy_thesis
import accuracy_timelines

TABLES = {
    "The defaults": accuracy_defaults.figures,
    "Timelines": accuracy_timelines.figures,
    "Silhouettes from footage": accuracy_silhouettes.figures,
    "The thesis's method": accuracy_thesis.figures,
}

if __name__ == "__main__":
    report(TABLES)
