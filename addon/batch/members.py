"""The assets of a set, and what earlier runs have left of each: in the set itself, or as a piece for it."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..atlas.sheet import Region, Room
from ..errors import OctaviewError
from ..files.json_file import encode_object, read_object
from ..files.names import name_of, safe_name
from ..files.ownership import is_intact
from ..files.places import names_file
from ..files.staging import lock_path, writing
from ..formats.impostor.folder_names import earlier_set, earlier_sidecar, folded, is_baked_from
from ..formats.impostor.member_names import MemberNames
from ..formats.impostor.set_sidecar import Survey, member_path
from ..formats.impostor.sidecar import Sidecar, read_sidecar
from ..formats.impostor.sources import Asset, is_current, is_record_of, sidecar_path
from ..settings.bake import BakeSettings


@dataclass(eq=False)
class Member:
    name: str
    asset: Asset | None  # none for one that cannot be baked in this run, and stays as it is
    earlier: Sidecar | None = None
    is_current: bool = False
    survey: Survey | None = None

    @property
    def region(self) -> Region | None:
        """The one that it has."""
        return self.earlier.region if self.earlier else None


class SetPlace:
    """A set's folder, and a hidden one beside it for the pieces, which stays until they are published."""

    def __init__(self, directory: Path, name: str) -> None:
        name = safe_name(name)
        spelled = (each for each in sorted(os.listdir(directory)) if folded(each) == folded(name))  # noqa: PTH208
        self.directory, self.path = directory, sidecar_path(directory, next(spelled, name))
        self.pieces = lock_path(directory, f"pieces {folded(name)}").with_suffix(".pieces")
        self.index = earlier_set(self.path)
        names = self.index.assets if self.index else []
        self.earlier = {name: earlier_sidecar(member_path(self.path, name)) for name in names}

    @property
    def has_maps(self) -> bool:
        return bool(
            self.index and all(is_intact(self.path.parent / file) for file in self.index.maps.values())
        )

    def members(self, assets: Sequence[Asset], failed: Sequence[Asset]) -> list[Member]:
        """By name. A source keeps the name that it first got.

        A mistyped path or an unmounted share must not cost the set its assets: then none leaves.
        """
        left = {name: sidecar for name, sidecar in self.earlier.items() if sidecar}
        members, new = [], []
        for asset in assets:
            likeliest = sorted(left, key=asset.name.__ne__)
            name = next(
                (n for n in likeliest if is_baked_from(left[n].source or {}, asset, self.directory)), None
            )
            if name:
                members.append(Member(name, asset, left.pop(name)))
            else:
                new.append(asset)
        is_input_lost = not all(os.path.isfile(asset.file) for asset in failed)  # noqa: PTH113
        for name, sidecar in left.items():
            if is_input_lost or any(names_file(sidecar.source or {}, a.file, self.directory) for a in failed):
                members.append(Member(name, None, sidecar, survey=Survey.in_record(sidecar.source)))
        names = MemberNames([name_of(self.path), *(member.name for member in members)])
        members += [Member(names.take(asset.name), asset) for asset in sorted(new, key=lambda a: len(a.name))]
        return sorted(members, key=lambda member: member.name)

    def recall(self, member: Member, settings: BakeSettings) -> None:
        """Find out whether it is up to date, and whether it has been surveyed as it is now."""
        asset, earlier = member.asset, member.earlier
        if asset and earlier and is_record_of(earlier.source or {}, asset, settings):
            member.survey = Survey.in_record(earlier.source)
            is_whole = bool(member.survey and member.region and earlier.shared)
            member.is_current = is_whole and is_current(earlier, self.path.parent, asset, settings)
        if asset and not member.survey:
            with suppress(OctaviewError):
                record = read_object(self._survey_path(member))
                if is_baked_from(record, asset, self.directory) and is_record_of(record, asset, settings):
                    member.survey = Survey.in_record(record)

    def keep_survey(self, member: Member, record: dict[str, Any]) -> None:
        member.survey = Survey.in_record(record)
        with writing(self.pieces):
            self.pieces.mkdir(exist_ok=True)
            self._survey_path(member).write_bytes(encode_object(record))

    def has_piece(self, member: Member, room: Room, settings: BakeSettings) -> bool:
        """From a run that did not come to its end."""
        path = sidecar_path(self.pieces, member.name)
        with suppress(OctaviewError):
            piece, asset = read_sidecar(path), member.asset
            record = piece.source or {}
            return (
                asset is not None
                and record.get("room") == json.loads(json.dumps(room))
                and is_baked_from(record, asset, self.directory)
                and is_current(piece, path.parent, asset, settings)
            )
        return False

    def continued(self, settings: BakeSettings) -> BakeSettings:
        """A bake that names no target still updates those in the folder, at the quality of their fit."""
        fitted_to = next((each.fitted_to for each in self.earlier.values() if each), None)
        keeps = self.index and self.index.present_targets(self.path.parent) and not settings.target
        return replace(settings, quality=fitted_to) if keeps and fitted_to else settings

    def _survey_path(self, member: Member) -> Path:
        return self.pieces / f".{member.name}.json"
