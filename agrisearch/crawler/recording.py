"""Committing a visit: the document, its links, its frontier state and the site's lease, all or none."""

from sqlalchemy import Connection

from agrisearch.classify.topics import Topics
from agrisearch.crawler import keeping, revisits
from agrisearch.crawler.addresses import section_of
from agrisearch.crawler.following import Follower, Leads
from agrisearch.crawler.reasons import ARTICLES, READ, SITE_TROUBLE, Reason
from agrisearch.crawler.runs import Run
from agrisearch.crawler.scoring import Scorer
from agrisearch.crawler.traps import Traps, is_title
from agrisearch.crawler.visit import Visit
from agrisearch.document import Status
from agrisearch.files.urls import tidy_url
from agrisearch.store import frontier, links, sites
from agrisearch.store.edits import Arrival
from agrisearch.store.frontier import Entry
from agrisearch.store.sites import Site

_FRONT_RELEVANCE = 0.3


class Recorder:
    def __init__(self, run: Run, topics: Topics, scorer: Scorer, follower: Follower) -> None:
        self._run, self._topics, self._scorer, self._follower = run, topics, scorer, follower
        self.traps = Traps()

    def record(self, site: Site, entry: Entry, visit: Visit) -> None:
        if entry.depth == 0 and entry.had_links and visit.page and not _leads_on(visit):
            visit.reason = Reason.NO_LINKS if visit.reason in READ | {Reason.EMPTY} else visit.reason
        arrival = keeping.judge(entry, visit, self._topics)
        kept = arrival is not None and arrival.status == Status.KEPT
        relevance = self._relevance(visit, arrival)
        leads = self._follower.leads(entry, visit.links, relevance, kept, visit.changed_at)
        last = visit.interruption or visit
        with frontier.turn(self._run.store) as connection:
            now = self._run.now()
            revisits.rest(site, now, last.reason, last.reply)
            if not sites.release(connection, site):
                return
            vouched = entry.vouched
            entry = frontier.by_keys(connection, [entry.key])[entry.key]
            if entry.result == Reason.CONTINUATION or (
                entry.vouched and not vouched and arrival and not kept
            ):
                return  # It was found to be an attachment meanwhile, so it stays queued to be kept.
            reason = self._store_document(connection, entry, visit, arrival)
            new = self._store_links(connection, entry, visit, leads) if reason != Reason.DUPLICATE else []
            if entry.fetched_at is None and reason not in SITE_TROUBLE:
                self._learn(connection, entry, relevance, reason, new)
            self._update(entry, visit, reason, now, kept=kept, relevance=relevance, news=bool(new))
            frontier.save(connection, [entry])
        self._run.counts.update([Reason.CONTINUATION] * len(visit.parts))
        self._run.count(reason)

    def pass_over(self, site: Site, entry: Entry, reason: Reason) -> None:
        """The entry may not be requested. The site is not kept waiting for that."""
        revisits.after_failure(entry, self._run.now(), reason, "")
        with frontier.turn(self._run.store) as connection:
            if sites.release(connection, site):
                frontier.save(connection, [entry])
        self._run.count(reason)

    def _relevance(self, visit: Visit, arrival: Arrival | None) -> float:
        if arrival:
            score = arrival.topic_score or 0.0
            farming = max(score, 0.5) if arrival.status == Status.KEPT else min(score, 0.49)
            return self._scorer.article(arrival.document.title, arrival.document.text, farming)
        if visit.links and visit.reason != Reason.REDIRECT:
            return self._scorer.listing(visit.page.document.title if visit.page else "", visit.links)
        return 0.0

    def _store_document(
        self, connection: Connection, entry: Entry, visit: Visit, arrival: Arrival | None
    ) -> Reason:
        unproven = entry.depth > 0 and entry.result in (None, Reason.DUPLICATE)
        comparable = visit.digest is not None and visit.reason in (Reason.KEPT, Reason.LIST)
        if unproven and comparable and frontier.has_digest(connection, visit.digest or 0):
            return Reason.DUPLICATE
        if arrival:
            return keeping.put(connection, arrival, visit)
        keeping.retire(connection, entry.key, visit)
        return visit.reason

    def _store_links(self, connection: Connection, entry: Entry, visit: Visit, leads: Leads) -> list[Entry]:
        if visit.reason not in SITE_TROUBLE | {Reason.UNCHANGED}:
            links.replace(connection, entry.key, leads.edges)
        parts = {
            tidy_url(url): Entry(tidy_url(url), url, entry.site, section_of(url), depth=entry.depth + 1)
            for url in visit.parts
        }
        for part in parts.values():
            # Never due: it is fetched along with its article's first page.
            part.fetched_at, part.result = self._run.now(), Reason.CONTINUATION
            links.replace(connection, part.key, {entry.key: False})
        known = frontier.by_keys(connection, parts)
        frontier.add(connection, [part for key, part in parts.items() if key not in known])
        frontier.save(connection, [part for key, part in parts.items() if key in known])
        return self._follower.queue(connection, leads)

    def _learn(
        self, connection: Connection, entry: Entry, relevance: float, reason: Reason, new: list[Entry]
    ) -> None:
        self.traps.note(entry, fruitful=reason in ARTICLES or any(is_title(child.anchor) for child in new))
        if reason != Reason.REDIRECT:
            section = frontier.sections_named(connection, self._scorer.steering, [entry.section])[
                entry.section
            ]
            frontier.save_section(connection, section, reorder=self._scorer.learn(section, relevance))

    def _update(
        self,
        entry: Entry,
        visit: Visit,
        reason: Reason,
        now: float,
        *,
        kept: bool,
        relevance: float,
        news: bool,
    ) -> None:
        if visit.interruption:
            revisits.after_failure(entry, now, visit.interruption.reason, visit.interruption.reply.detail)
        elif visit.reason == Reason.UNCHANGED:
            revisits.after_reading(entry, now, changed=False, front=None)
        elif reason in READ | {Reason.REDIRECT}:
            # A list has changed if it has something new, not when its visitor counter moves.
            changed = news if reason == Reason.LIST else reason == Reason.UPDATED
            judged = Reason.KEPT if kept else Reason.REJECTED
            result = judged if reason in (Reason.UPDATED, Reason.UNCHANGED) else reason
            entry.interval = entry.interval if result == entry.result else None
            entry.result, entry.had_links = result, reason == Reason.LIST and _leads_on(visit)
            entry.digest = None if reason == Reason.DUPLICATE else visit.digest
            entry.redirect = _redirect(visit)
            # The first page's validators say nothing of the further pages.
            entry.etag, entry.modified = (
                (None, None) if visit.parts else (visit.reply.etag, visit.reply.modified)
            )
            front = relevance >= _FRONT_RELEVANCE or (entry.depth <= 1 and entry.tunnel <= 1)
            revisits.after_reading(entry, now, changed=changed, front=front)
        else:
            revisits.after_failure(
                entry, now, reason, visit.reply.detail if visit.reply.status != 200 else ""
            )


def _leads_on(visit: Visit) -> bool:
    return any(not link.navigation for link in visit.links)


def _redirect(visit: Visit) -> str | None:
    targets = (link.url for link in visit.links if link.kind == "redirect")
    return next(map(tidy_url, targets), None) if visit.reason == Reason.REDIRECT else None
