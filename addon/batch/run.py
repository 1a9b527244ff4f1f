"""Hand assets to workers until each has an outcome."""

from __future__ import annotations

import os
import time
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar

from ..errors import OctaviewError
from ..files.staging import recover, staging_in, writing
from ..formats.impostor.folder_names import IMPOSTORS, Folder, Product, made_from
from ..formats.impostor.sidecar import Sidecar
from ..formats.impostor.sources import Asset
from ..formats.impostor.verdict import Verdict
from ..settings.bake import BakeSettings
from ..settings.batch import BatchSettings
from ..settings.declaration import Settings
from ..steps import FITTING, Progress, Steps
from ..workers.endings import StartCrashError
from ..workers.process import BlenderProcess, Message
from .cards import bake_mark
from .claims import claim, part_asset
from .entries import News
from .inputs import require_asset
from .outcomes import Outcome, judged, outcome_of
from .summary import has_reports, known_verdicts, require_own_reports, stale_note, write_reports

_SECONDS_PER_WAIT, _SECONDS_PER_REPORT = 0.01, 30
_MOST_FALSE_STARTS = 3  # for one asset. Then Blender itself is broken, and the run ends.


@dataclass
class _Task:
    """An asset in a worker's hands."""

    asset: Asset
    folder: ExitStack  # holds its claim
    in_used_worker: bool
    began: float = field(default_factory=time.monotonic)
    progress: Progress = field(default_factory=lambda: Progress("Starting Blender", 0, 1))
    share_done: float = 0.0  # a guess that never falls


@dataclass
class Batch:
    """One run over some assets. Unless `options.per` is "file", whole files are split into their parts."""

    assets: Sequence[Asset]
    directory: Path
    settings: BakeSettings
    options: BatchSettings
    command: Callable[[], Sequence[str]]  # for a worker; asked only once there is work for one
    on_outcome: Callable[[Outcome], None] = lambda outcome: None
    reports: bool = True  # whether to start a summary and a contact sheet. Those that there are stay current.
    only_file: bool = False  # the library is one file, so its parts need no prefix
    unsaved_copy: Path | None = None  # is opened in place of that file
    verbose: bool = False
    product: ClassVar[Product[Any]] = IMPOSTORS

    def __post_init__(self) -> None:
        self.directory = self.directory.absolute()
        self._began: float | None = None
        self.outcomes: list[Outcome] = []
        self.notes: list[str] = []  # on the run as a whole, as sentences
        self.set_sidecar: Path | None = None
        self._waiting = deque(self.assets)
        self._idle: list[BlenderProcess] = []
        self._busy: dict[BlenderProcess, _Task] = {}
        self._suspects: set[Asset] = set()
        self._false_starts: Counter[Asset] = Counter()
        self._planned: list[Asset] | None = None
        self._by_workers = 0  # how many outcomes took work
        self.contents: dict[str, Collection[str]] = {}  # the possible parts of each file that was split
        self._folders: Collection[str] = ()  # in the output folder, at the start
        self._verdicts: dict[str, Verdict] = {}
        self._unjudged: dict[Asset, Outcome] = {}
        self._reported, self._reported_at = 0, time.monotonic()  # how many outcomes, and when
        if not self.options.share:  # a set's budget is known once its assets are counted
            self.settings.require_memory()

    @property
    def total(self) -> int:
        return len(self.outcomes) + len(self._busy) + len(self._waiting)

    @property
    def done(self) -> int:
        return len(self.outcomes)

    @property
    def at_work(self) -> list[tuple[Asset, Progress]]:
        return [(task.asset, task.progress) for task in self._busy.values()]

    @property
    def share_done(self) -> float:
        return (self.done + self._under_way) / max(self.total, 1)

    @property
    def time_left(self) -> str:
        """Empty until there is something to go by. Assets that were up to date say nothing of the pace."""
        worked, remaining = self._worked + self._under_way, self.total - self.done - self._under_way
        if not (worked and remaining and self._began):
            return ""
        minutes, seconds = divmod(round((time.monotonic() - self._began) * remaining / worked), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02} left"

    @property
    def _wanted(self) -> Settings:
        """Those of the product."""
        return self.settings

    @property
    def _judges(self) -> bool:
        return self.reports and self.options.verdicts

    @property
    def _worked(self) -> int:
        return self._by_workers

    @property
    def _under_way(self) -> float:
        return sum(task.share_done for task in self._busy.values())

    def steps(self) -> Steps[list[Outcome]]:
        """Closing it cancels the run. What was finished stays, and is reported."""
        with ExitStack() as stack:
            with writing(self.directory):  # a folder that cannot be written fails once, before any work
                recover(self.directory)
                stack.enter_context(staging_in(self.directory))
                self._folders = set(os.listdir(self.directory))  # noqa: PTH208
                self._open_reports()
            try:
                with self._workers():
                    yield from self._run()
            except BaseException:
                with suppress(OctaviewError):
                    self._finish()
                raise
            self._finish()
        return self.outcomes

    def plan(self) -> Steps[list[Asset]]:
        """What `steps` would bake, with nothing written. Files that cannot be split go to `outcomes`."""
        with self._workers():
            return (yield from self._listed())

    def _open_reports(self) -> None:
        if not (self.reports or has_reports(self.directory)):
            return
        try:
            require_own_reports(self.directory)
        except OctaviewError as error:
            if self.reports:
                raise
            self.notes.append(stale_note(error))
        else:
            self.reports, self._verdicts = True, known_verdicts(self.directory)

    def _listed(self) -> Steps[list[Asset]]:
        planned = self._planned = []
        yield from self._drain()
        return sorted(planned, key=lambda asset: asset.file)

    def _run(self) -> Steps[None]:
        return self._drain()

    def _drain(self) -> Steps[None]:
        while self._waiting or self._busy:
            moved = [self._collect(worker) for worker in list(self._busy)]
            if self._waiting and len(self._busy) < self.options.jobs:
                moved.append(self._begin(self._waiting.popleft()))
            if not any(moved):
                self._report_so_far()
                time.sleep(_SECONDS_PER_WAIT)
            yield Progress(f"{self.time_left}, baking".lstrip(", ").capitalize(), self.done, self.total)

    @contextmanager
    def _workers(self) -> Iterator[None]:
        self._idle = []
        try:
            yield
        finally:
            for worker in (*self._idle, *self._busy):
                worker.close()
            for task in self._busy.values():
                task.folder.close()

    def _finish(self) -> None:
        recover(self.directory)
        if self.reports and self.outcomes:
            whole_files = {asset.file for asset in self.assets if not asset.part}
            whole_files &= {outcome.asset.file for outcome in self.outcomes}
            left = [o for n, o in enumerate(self.outcomes) if n >= self._reported or o.status == "failed"]
            news = News(left, self.product.name, self.options.share, whole_files, self.contents)
            write_reports(self.directory, news)

    def _report_so_far(self) -> None:
        """So that a long run can be watched, and a kill costs few verdicts. Failures wait for the end."""
        is_due = self.reports and time.monotonic() - self._reported_at > _SECONDS_PER_REPORT
        if is_due and self._planned is None and self._reported < len(self.outcomes):
            made = [outcome for outcome in self.outcomes[self._reported :] if outcome.sidecar]
            with suppress(OctaviewError):  # the last report says what is in the way
                write_reports(self.directory, News(made, self.product.name, self.options.share))
                self._reported = len(self.outcomes)
            self._reported_at = time.monotonic()

    def _begin(self, asset: Asset) -> bool:
        """False if it has to wait for another process."""
        with ExitStack() as folder:
            try:
                request = self._request(asset, folder)
            except (OctaviewError, OSError) as error:
                request = Outcome(asset, "failed", message=str(error))
            if request is None:
                self._waiting.append(asset)
            elif isinstance(request, Outcome):
                self._record(request)
            elif self._planned is not None and "list" not in request:
                self._planned.append(asset)
            else:
                self._began = self._began or time.monotonic()
                is_used = bool(self._idle) and asset not in self._suspects
                worker = self._idle.pop() if is_used else self._start_worker()
                self._busy[worker] = _Task(asset, folder.pop_all(), is_used)
                worker.send({"asset": asdict(asset), "open": str(self.unsaved_copy or asset.file), **request})
        return request is not None

    def _request(self, asset: Asset, folder: ExitStack) -> Message | Outcome | None:
        require_asset(self.unsaved_copy or Path(asset.file))
        if asset.kind == "file" and self.options.per != "file":
            return {"list": self.options.per, "keep": self.settings.keep}
        if self._planned is not None:
            return {}
        return self._claimed_request(asset, folder, may_skip=not (self.options.force or self.unsaved_copy))

    def _claimed_request(
        self, asset: Asset, folder: ExitStack, *, may_skip: bool
    ) -> Message | Outcome | None:
        # A claim lists the whole output folder, so a rerun first looks where the asset most likely is.
        if may_skip and asset.name in self._folders:
            earlier = made_from(self.product, self.product.path(self.directory, asset.name), asset)
            if answer := self._if_current(asset, Folder(asset.name, earlier)):
                return answer
        claimed = folder.enter_context(claim(self.product, self.directory, asset))
        if not claimed:
            return None
        return (may_skip and self._if_current(asset, claimed)) or {
            "name": claimed.name,
            "directory": str(self.directory),
            "product": self.product.name,
            "settings": asdict(self._wanted),
            "judge": self._judges,
        }

    def _if_current(self, asset: Asset, folder: Folder[Any]) -> Message | Outcome | None:
        path, earlier = self.product.main_path(self.directory, folder.name), folder.earlier
        if not (earlier and self.product.is_current(earlier, path.parent, asset, self._wanted)):
            return None
        outcome = Outcome(asset, "current", path, "up to date")
        return self._with_verdict(outcome, earlier) if self.product is IMPOSTORS else outcome

    def _with_verdict(self, outcome: Outcome, sidecar: Sidecar) -> Message | Outcome:
        """Or else the request for one, on whose answer the outcome is recorded."""
        verdict = self._verdicts.get(bake_mark(sidecar))
        if verdict or not self._judges:
            return replace(outcome, verdict=verdict)
        self._unjudged[outcome.asset] = outcome
        return {"baked": str(outcome.sidecar), "settings": asdict(self.settings)}

    def _start_worker(self) -> BlenderProcess:
        if len(self._idle) + len(self._busy) >= self.options.jobs:
            self._idle.pop().close()
        return BlenderProcess(self.command(), self.options.timeout, verbose=self.verbose)

    def _collect(self, worker: BlenderProcess) -> bool:
        """False if it had nothing to say."""
        task = self._busy[worker]
        try:
            reply = worker.receive()
        except StartCrashError:
            self._false_starts[task.asset] += 1
            if self._false_starts[task.asset] == _MOST_FALSE_STARTS:
                raise
            reply = {"lost": "at the start"}
        if reply is None:
            return False
        if "progress" in reply:
            _, done, total = task.progress = Progress(*reply["progress"])
            if total > 3:  # shorter stages are over at once
                share = 0.1 if self.settings.fits and task.progress.stage != FITTING else 0.9
                task.share_done = max(task.share_done, share * done / total)
            return True
        del self._busy[worker]
        if "lost" in reply:
            worker.close()
        else:
            self._idle.append(worker)
        task.folder.close()
        if reply.get("lost") == "at the start":
            self._waiting.appendleft(task.asset)
        elif reply.get("lost") == "crashed" and task.in_used_worker:
            # An earlier asset may have done the harm, so this one gets a fresh Blender.
            self._suspects.add(task.asset)
            self._waiting.appendleft(task.asset)
        elif "parts" in reply:
            self.contents[task.asset.file] = set(reply["contents"])
            parts = [part_asset(task.asset, *part, only_file=self.only_file) for part in reply["parts"]]
            self._waiting.extendleft(reversed(parts))  # next, while the worker has the file open
        else:
            seconds = round(time.monotonic() - task.began, 2)
            self._answered(task.asset, reply, seconds)
        return True

    def _answered(self, asset: Asset, reply: Message, seconds: float) -> None:
        self._by_workers += 1
        waiting = self._unjudged.pop(asset, None)
        self._record(judged(waiting, reply) if waiting else outcome_of(asset, reply, seconds))

    def _record(self, outcome: Outcome) -> None:
        self.outcomes.append(outcome)
        self.on_outcome(outcome)
