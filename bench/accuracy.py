"""Print every table of accuracy."""

from harness import report  # isort: skip

import accuracy_actors
import accuracy_context
import accuracy_defaults
import accuracy_discovery
import accuracy_falls
import accuracy_network
import accuracy_postures
import accuracy_silhouettes
import accuracy_thesis
import accuracy_timelines
import accuracy_tracking

TABLES = {
    "The defaults": accuracy_defaults.figures,
    "With a network": accuracy_network.figures,
    "Timelines": accuracy_timelines.figures,
    "Postures": accuracy_postures.figures,
    "Context": accuracy_context.figures,
    "Falls": accuracy_falls.figures,
    "Tracking": accuracy_tracking.figures,
    "Actors": accuracy_actors.figures,
    "Search and discovery": accuracy_discovery.figures,
    "Silhouettes from footage": accuracy_silhouettes.figures,
    "The thesis's method": accuracy_thesis.figures,
}

if __name__ == "__main__":
    report(TABLES)
