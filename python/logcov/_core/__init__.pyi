from . import actors as actors
from . import bouts as bouts
from . import covariance as covariance
from . import figure as figure
from . import flow as flow
from . import image as image
from . import silhouette as silhouette
from . import sparse as sparse
from . import spd as spd
from . import windows as windows

def available_paths() -> list[str]: ...
def active_path() -> str: ...
def use_path(path: str) -> None: ...
