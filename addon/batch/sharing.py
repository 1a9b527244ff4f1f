"""Bake a library into one set of textures.

Workers survey each asset, fit it into the room that it then gets, and at last put the set together. Their
requests have "survey", "room" or "set". A "set" with no "sheet" only asks whether anything is in the way.
"""

from __future__ import annotations

import shutil
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

from ..atlas.maps import DEPTH, LIT
from ..atlas.sheet import Region, Sheet
from ..errors import OctaviewError, UsageError, listed
from ..files.names import name_of, safe_name
from ..files.staging import recover, writing
from ..formats.impostor.folder_names import earlier_set, folded
from ..formats.impostor.set_sidecar import Survey, member_path
from ..formats.impostor.sidecar import read_sidecar, require_unedited
from ..formats.impostor.sources import Asset, is_exported
from ..settings.bake import BakeSettings, has_our_shader
from ..steps import Progress, Steps
from ..workers.process import Message
from .budget import Budget
from .claims import hold
from .members import Member, SetPlace
from .outcomes import Outcome, outcome_of
from .run import Batch
from .summary import CONTACT_SHEET, SUMMARY

_SECONDS_PER_WAIT = 0.05


def require_shareable(settings: BakeSettings) -> None:
    if settings.moves:
        raise UsageError("Animated impostors cannot share textures. Leave out the motion, or do not share.")
    if settings.fit == "off":
        raise UsageError("Only fitted impostors can share textures. Do not turn 'fit' off, or do not share.")
    if settings.why_unfitted:
        raise UsageError(
            f"Only fitted impostors can share textures, and {settings.why_unfitted}. Change that."
        )
    if not all(map(has_our_shader, settings.target)):
        raise UsageError("The Godot Imposter shader cannot read shared textures. Use the target 'godot'.")


class _Layout(NamedTuple):
    sheet: Sheet
    placed: dict[Member, Region]  # those that are to be fitted
    stays: bool  # whether the sheet is the one that the set has


@dataclass
class SharedBatch(Batch):
    """The assets get their outcomes together, once the set is published. Only failures come sooner."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_shareable(self.settings)
        if folded(safe_name(self.options.share)) in (SUMMARY, CONTACT_SHEET):
            raise UsageError(f"'{self.options.share}' is the name of a report. Give the set another.")
        unread = [name for name in self.settings.maps if name in (DEPTH.name, LIT.name)]
        if unread:
            self.notes.append(f"A set has only the maps that its shader reads, so not {listed(unread)}.")
        maps = tuple(name for name in self.settings.maps if name not in unread)
        self.settings = replace(self.settings, fit="on", maps=maps)
        self._requests: Mapping[Asset, Message] = {}
        self._use: Callable[[Asset, Message, float], None] = super()._answered
        self._members: list[Member] = []
        self._fitted: dict[Member, Outcome] = {}
        self._count, self._to_fit, self._fits_done = len(self.assets), 0, 0

    @property
    def total(self) -> int:
        return self._count

    @property
    def done(self) -> int:
        return self._count - self._to_fit + self._fits_done if self._to_fit else len(self.outcomes)

    @property
    def _worked(self) -> int:
        return self._fits_done

    @property
    def _under_way(self) -> float:
        return super()._under_way if self._fits_done < self._to_fit else 0.0

    @property
    def _for_pieces(self) -> BakeSettings:
        """The room takes the place of the memory."""
        return replace(self.settings, target=(), memory=0.0)

    def _run(self) -> Steps[None]:
        assets = yield from self._listed()
        self._planned, self._count = None, len(assets) + len(self.outcomes)
        while assets:
            with ExitStack() as held:
                with writing(self.directory):
                    is_free = held.enter_context(hold(self.directory, safe_name(self.options.share)))
                if is_free:
                    return (yield from self._share(assets))
            time.sleep(_SECONDS_PER_WAIT)
            yield Progress("Waiting for another run", 0, self.total)

    def _share(self, assets: Sequence[Asset]) -> Steps[None]:
        recover(self.directory)  # the run that we waited for may have been killed as it published
        place = self._place = SetPlace(self.directory, self.options.share)
        self.settings = place.continued(self.settings)
        members = self._members = place.members(assets, [outcome.asset for outcome in self.outcomes])
        Budget(self.settings, len(members)).sheet()
        if self.options.force or self.unsaved_copy:
            shutil.rmtree(place.pieces, ignore_errors=True)
        else:
            for member in members:
                place.recall(member, self._for_pieces)
                yield Progress("Comparing", 0, self.total)
        if not self._is_current():
            yield from self._ask_of_set({})
            yield from self._survey()
            if not any(member.asset for member in self._members):
                return
            layout = self._layout()
            yield from self._fit(layout)
            if self._fitted or not self._is_current():
                yield from self._publish(layout)
        shutil.rmtree(place.pieces, ignore_errors=True)
        yield from self._report()

    def _is_current(self) -> bool:
        index, members = self._place.index, self._members
        return (
            index is not None
            and all(member.is_current or not member.asset for member in members)
            and sorted(index.assets) == [member.name for member in members]
            and Budget(self.settings, len(members)).suits(index.sheet, self._extras())
            and is_exported(index, self._place.path.parent, self.settings)
        )

    def _extras(self) -> set[str]:
        return {name for member in self._members if member.survey for name in member.survey.maps}

    def _survey(self) -> Steps[None]:
        def use(member: Member, reply: Message, _: float) -> None:
            self._place.keep_survey(member, reply["source"])

        yield from self._ask_of({m: {"survey": True} for m in self._members if not m.survey}, use)

    def _layout(self) -> _Layout:
        place, members = self._place, self._members
        budget, extras = Budget(self.settings, len(members)), self._extras()
        needs = {member.name: member.survey.need if member.survey else 1.0 for member in members}
        earlier = {member.name: member.region for member in members if member.region}
        fixed = [
            m.name for m in members if not m.asset or (m.is_current and m.earlier and m.earlier.is_edited)
        ]
        kept = [member.name for member in members if member.is_current]
        regions, sheet = None, place.index and place.index.sheet
        if (
            sheet
            and (kept or fixed)
            and place.has_maps
            and budget.suits(sheet, extras)
            and earlier.keys() >= {*fixed}
        ):
            regions = budget.regions(sheet, needs, earlier, kept, fixed)
        stays = regions is not None
        if not (sheet and regions):
            self._require_no_loss([member for member in members if not member.asset])
            sheet = budget.sheet(extras)
            regions = budget.regions(sheet, needs)
            assert regions
        placed = {
            m: regions[m.name]
            for m in members
            if m.asset and not (stays and m.is_current and regions[m.name] == m.region)
        }
        staying = {member.name for member in members if member not in placed}
        for name, sidecar in place.earlier.items():
            if sidecar and name not in staying:
                require_unedited(sidecar, member_path(place.path, name))
        return _Layout(
            sheet, placed, stays or bool(place.has_maps and place.index and place.index.sheet == sheet)
        )

    def _fit(self, layout: _Layout) -> Steps[None]:
        place, requests = self._place, {}

        def use(member: Member, reply: Message, seconds: float) -> None:
            assert member.asset
            reply["sidecar"] = member_path(place.path, member.name)
            if member.is_current and layout.stays:
                reply["message"] += "; fitted again to make room"
            self._fitted[member] = outcome_of(member.asset, reply, seconds)

        for member, region in layout.placed.items():
            assert member.survey
            room = layout.sheet.room(region, member.survey.maps)
            if place.has_piece(member, room, self._for_pieces):
                use(member, {"message": "fitted in an earlier run"}, 0.0)
            else:
                shutil.rmtree(place.pieces / member.name, ignore_errors=True)
                requests[member] = {
                    "room": room,
                    "pieces": str(place.pieces),
                    "found": member.survey._asdict(),
                    "judge": self._judges,
                }
        self._to_fit, self._began = len(requests), None
        yield from self._ask_of(requests, use)

    def _publish(self, layout: _Layout) -> Steps[None]:
        placed = {member.name: layout.placed[member] for member in self._fitted}
        self._require_no_loss(
            [
                member
                for member in self._members
                if member.name not in placed
                and not (
                    layout.stays and member.region and not any(map(member.region.overlaps, placed.values()))
                )
            ]
        )
        if self._members:
            request = {"sheet": asdict(layout.sheet), "pieces": str(self._place.pieces), "placed": placed}
            yield from self._ask_of_set(request)
            if gone := sorted(self._place.earlier.keys() - {member.name for member in self._members}):
                self.notes.append(f"Taken out of the set, as they are not among the inputs: {listed(gone)}.")

    def _require_no_loss(self, members: Sequence[Member]) -> None:
        if members:
            raise OctaviewError(
                f"The set is left as it was, since it would lose what could not be baked again: "
                f"{listed(member.name for member in members)}. Repair that, or leave it out of the inputs. "
                "What is finished is kept for the next run."
            )

    def _report(self) -> Steps[None]:
        path, requests = self._place.path, {}
        for member in self._members:
            if member.asset:
                current = Outcome(member.asset, "current", member_path(path, member.name), "up to date")
                outcome = self._fitted.get(member, current)
                answer = (
                    outcome
                    if outcome.verdict
                    else self._with_verdict(outcome, read_sidecar(member_path(path, member.name)))
                )
                if isinstance(answer, Outcome):
                    self._record(answer)
                else:
                    requests[member.asset] = answer
        yield from self._ask(requests, super()._answered)
        if index := earlier_set(path):
            self.set_sidecar = path
            self.notes.append(f"The set '{name_of(path)}' takes {index.mebibytes:.3g} MiB.")

    def _ask_of(
        self, requests: Mapping[Member, Message], use: Callable[[Member, Message, float], None]
    ) -> Steps[None]:
        """One that fails stays as the set has it, if at all."""
        members = {member.asset: member for member in requests if member.asset}
        common = {"directory": str(self.directory), "settings": asdict(self._for_pieces)}

        def answered(asset: Asset, reply: Message, seconds: float) -> None:
            member = members[asset]
            self._fits_done += bool(self._to_fit)
            if "error" not in reply:
                use(member, reply, seconds)
                return
            self._record(outcome_of(asset, reply, seconds))
            member.asset, member.survey = (
                None,
                Survey.in_record(member.earlier.source if member.earlier else None),
            )
            if not member.earlier:
                self._members.remove(member)

        return self._ask({a: {**common, "name": m.name, **requests[m]} for a, m in members.items()}, answered)

    def _ask_of_set(self, request: Message) -> Steps[None]:
        def answered(_: Asset, reply: Message, __: float) -> None:
            if "error" in reply:
                raise OctaviewError(reply["error"])
            self.notes += reply["notes"]

        path, names = self._place.path, [member.name for member in self._members]
        request = {"set": str(path), "names": names, "settings": asdict(self.settings), **request}
        return self._ask({Asset(str(path.parent), name_of(path)): request}, answered)

    def _ask(
        self, requests: Mapping[Asset, Message], use: Callable[[Asset, Message, float], None]
    ) -> Steps[None]:
        self._requests, self._use = requests, use
        self._waiting.extend(requests)
        return self._drain()

    def _request(self, asset: Asset, folder: ExitStack) -> Message | Outcome | None:
        return self._requests.get(asset) or super()._request(asset, folder)

    def _answered(self, asset: Asset, reply: Message, seconds: float) -> None:
        self._use(asset, reply, seconds)
