"""Writes `manifest.json`, which tells the app how to run and decode each net."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from .spec import Head, NetSpec


def manifest(nets: Sequence[NetSpec]) -> str:
    return json.dumps({"nets": [_net(net) for net in nets]}, indent=2) + "\n"


def _net(net: NetSpec) -> dict[str, object]:
    entry = {"file": net.file, "gsd_m": net.gsd_m, "heads": [_head(head) for head in net.heads]}
    if net.screen:
        entry["screen"] = asdict(net.screen)
    if net.partner:
        entry["partner"] = net.partner
    return entry


def _head(head: Head) -> dict[str, object]:
    entry: dict[str, object] = {
        "category": head.category,
        "output": head.category,
        "kind": head.kind,
        "threshold": head.threshold,
        "max_gsd_m": head.max_gsd_m,
    }
    if head.kind == "mask":
        entry |= {"mask_threshold": head.mask_threshold, "min_area_m2": head.min_area_m2}
    if head.split:
        entry["split"] = asdict(head.split)
    if head.box_margin_m:
        entry["box_margin_m"] = head.box_margin_m
    if head.squared:
        entry["squared"] = True
    if head.calibration:
        entry["calibration"] = asdict(head.calibration)
    if head.f1_by_gsd:
        entry["f1_by_gsd"] = head.f1_by_gsd
    return entry
