"""The speed-up of two workers on a CPU-bound tournament, and the limit of the single writer."""

import logging
import random
import signal
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import chess

from benchmarks.measure import PRODUCT, measure, serving
from benchmarks.throughput import product, provider

GAMES, PLIES = 120, 40


def searcher(board: chess.Board, chance: random.Random) -> chess.Move:
    """A player that needs only CPU: it leaves the opponent the fewest lines two plies deep."""

    def lines(depth: int, move: chess.Move) -> int:
        board.push(move)
        found = (
            sum(lines(depth - 1, one) for one in board.legal_moves)
            if depth
            else board.legal_moves.count()
        )
        board.pop()
        return found

    return min(board.legal_moves, key=lambda move: (lines(1, move), chance.random()))


def tournament(games: int, *options: object) -> float:
    players = ["--player", "benchmarks.cluster:searcher"] * 2
    rules = ["--games-per-pair", games, "--max-plies", PLIES, "--openings", "builtin", "--seed", 1]
    with tempfile.TemporaryDirectory() as folder:
        return measure(
            *PRODUCT, "tournament", *players, *rules, "--db", Path(folder, "cpu.db"), *options
        ).seconds


def speed_up() -> None:
    seconds = {"one process": tournament(GAMES)}
    seconds |= {f"--workers {n}": tournament(GAMES, "--workers", n) for n in (1, 2)}
    # The most that this machine can give.
    with ThreadPoolExecutor(2) as threads:
        seconds["two unconnected halves"] = max(threads.map(tournament, [GAMES // 2] * 2))
    for name, took in seconds.items():
        print(f"{name}: {took:.1f} s, ×{seconds['one process'] / took:.2f}")


def writer_limit() -> None:
    """The coordinator's own CPU for each further ply, with the cluster in other processes."""
    workers = "from benchmarks.cluster import serve_cluster; serve_cluster()"
    with provider(0.5, 60) as url, serving(sys.executable, "-c", workers) as address:
        small, large = (product(url, 100, plies, 100, "--scheduler", address) for plies in (10, 60))
    each = (large.took.cpu_seconds - small.took.cpu_seconds) / (large.plies - small.plies)
    print(f"Coordinator: {1000 * each:.2f} ms a ply, so at most {1 / each:.0f} plies a second")


def serve_cluster() -> None:
    from distributed import LocalCluster

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    options = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "silence_logs": logging.CRITICAL,
    }
    with LocalCluster(n_workers=2, threads_per_worker=50, **options) as cluster:
        print(cluster.scheduler_address, flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    speed_up()
    writer_limit()
