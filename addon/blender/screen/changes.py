"""What has changed in a depsgraph since it was last read."""

import numpy as np
from bpy.types import Depsgraph

from ..arrays import read_array
from ..typed import original, present


class Changes:
    """The objects, by session_uid, whose geometry a depsgraph has evaluated anew, and those that moved."""

    def __init__(self) -> None:
        self.reshaped: set[int] = set()
        self.moved: set[int] = set()

    def add(self, depsgraph: Depsgraph, *, moves: bool = False) -> "Changes":
        """Take in its latest updates. Only with `moves` are moved objects noted."""
        for update in depsgraph.updates:
            if update.is_updated_geometry:
                self.reshaped.add(original(present(update.id)).session_uid)
            elif moves and update.is_updated_transform:
                self.moved.add(original(present(update.id)).session_uid)
        return self


def depsgraph_listing(depsgraph: Depsgraph, count: int) -> list[int | bytes]:
    """Changes whenever objects or instances come, go or stop showing, and is quick to read.

    `count` is the number of its `object_instances`.
    """
    objects, instances = depsgraph.objects, depsgraph.object_instances
    pointers = [obj.as_pointer() for obj in objects]
    columns = [
        read_array(objects, name, 1, bool, count=len(pointers))
        for name in ("visible_camera", "is_holdout", "is_shadow_catcher")
    ]
    columns.append(read_array(instances, "show_self", 1, bool, count=count))
    if count > len(pointers):
        columns.append(read_array(instances, "random_id", 1, np.uint32, count=count))
    return [*pointers, *(column.tobytes() for column in columns)]
