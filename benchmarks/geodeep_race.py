"""Our sweep beside GeoDeep, on the same scene, turn and turn about.

GeoDeep runs our main solar net, which is as large as that of 0.1. We run it as shipped, behind its
screen with no partner, and alone.

Usage, from a venv with geodeep, scipy and onnx: geodeep_race.py IMAGE UTM_EPSG
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import onnx

from harness import BINARY, ROOT, RUNS, timed

NET = ROOT / "crates/detector/weights/solar.onnx"
WINDOW = 1024
METADATA = {
    "model_type": '"Segmentor"',
    "class_names": '{"0":"background","1":"solar_panel"}',
    "resolution": "20",
    "tiles_overlap": "5",
    "seg_thresh": "0.5",
    "seg_small_segment": "2",
}


def export_for_geodeep(path: Path) -> None:
    """It wants a fixed input, and the background as a channel of its own."""
    model = onnx.utils.Extractor(onnx.load(NET)).extract_model(["image"], ["solar_panel"])
    graph, make = model.graph, onnx.helper
    graph.initializer.append(make.make_tensor("one", onnx.TensorProto.FLOAT, [], [1.0]))
    graph.node.append(make.make_node("Sub", ["one", "solar_panel"], ["background"]))
    graph.node.append(make.make_node("Concat", ["background", "solar_panel"], ["both"], axis=1))
    for ends, name, channels in ((graph.input, "image", 3), (graph.output, "both", 2)):
        shape = [1, channels, WINDOW, WINDOW]
        ends[0].CopyFrom(make.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape))
    # Plain float kernels, so that onnxruntime can use its fastest layout.
    stored = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    for node in [node for node in graph.node if node.op_type == "DequantizeLinear"]:
        kernel = stored[node.input[0]] * stored[node.input[1]].reshape(-1, 1, 1, 1)
        graph.initializer.append(onnx.numpy_helper.from_array(kernel, node.output[0]))
        graph.node.remove(node)
    del graph.value_info[:]
    make.set_model_props(model, METADATA)
    onnx.save(model, path)


def mask(outlines: Path, scene: Path) -> bytes:
    raster = outlines.with_suffix(".raw")
    blank: list[str | Path] = [
        "gdal_create",
        "-q",
        "-if",
        scene,
        "-of",
        "ENVI",
        "-bands",
        "1",
        raster,
    ]
    subprocess.run(blank, check=True)
    subprocess.run(["gdal_rasterize", "-q", "-burn", "1", outlines, raster], check=True)
    return raster.read_bytes()


def main(image: str, epsg: str, folder: Path) -> None:
    scene, net, manifest = folder / "scene.tif", folder / "net.onnx", folder / "net.json"
    # GeoDeep scales only by whole factors.
    warp = ["gdalwarp", "-q", "-t_srs", f"EPSG:{epsg}", "-tr", "0.2", "0.2", "-r", "bilinear"]
    subprocess.run([*warp, "-of", "COG", image, scene], check=True)
    export_for_geodeep(net)
    # No threshold on confidence, since GeoDeep has none.
    head = {"category": "solar_panel", "kind": "mask", "min_area_m2": 2}
    alone = {"file": str(NET), "gsd_m": 0.2, "heads": [head]}
    manifest.write_text(json.dumps({"nets": [alone]}))
    screened = folder / "screened.json"
    screen = {"file": str(NET.with_name("solar_screen.onnx")), "threshold": 0.3}
    screened.write_text(json.dumps({"nets": [alone | {"screen": screen}]}))
    ours, theirs = folder / "ours.geojson", folder / "theirs.geojson"
    search: list[str | Path] = [BINARY, "search", "solar panels", "--imagery", scene]
    peer: list[str | Path] = [Path(sys.executable).with_name("geodeep"), scene, net]
    commands = {
        "geoloupe": [*search, "--geometry", "outline", "-o", folder / "shipped.geojson"],
        "with no partner": [*search, "--geometry", "outline", "-o", ours, "--weights", screened],
        "alone": [*search, "--geometry", "outline", "-o", ours, "--weights", manifest],
        "GeoDeep": [*peer, "--classes", "solar_panel", "--max-threads", "2", "--output", theirs],
    }
    rounds = [[timed(command) for command in commands.values()] for _ in range(RUNS)]
    for name, runs in zip(commands, zip(*rounds, strict=True), strict=True):
        seconds, megabytes = (statistics.median(figures) for figures in zip(*runs, strict=True))
        print(f"{name}: {seconds:.2f} s, {megabytes:.0f} MB")
    both = [int.from_bytes(mask(outlines, scene)) for outlines in (ours, theirs)]
    print(f"mask IoU {(both[0] & both[1]).bit_count() / (both[0] | both[1]).bit_count():.3f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], sys.argv[2], Path(scratch))
