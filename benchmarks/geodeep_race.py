"""Our sweep beside GeoDeep, on the same scene, turn and turn about.

We run the shipped nets. Then both run the solar net of 0.1, and both run our main solar net alone.

Usage, in a clone and from a venv with geodeep, scipy and onnx: geodeep_race.py IMAGE UTM_EPSG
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
FIRST_RELEASE = "f10548e"
WINDOW = 1024
METADATA = {
    "model_type": '"Segmentor"',
    "class_names": '{"0":"background","1":"solar_panel"}',
    "resolution": "20",
    "tiles_overlap": "5",
    "seg_thresh": "0.5",
    "seg_small_segment": "2",
}

Command = list[str | Path]


def export_for_geodeep(net: Path, path: Path) -> None:
    """It wants a fixed input, and the background as a channel of its own."""
    model = onnx.utils.Extractor(onnx.load(net)).extract_model(["image"], ["solar_panel"])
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
    blank: Command = [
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


def rivals(net: Path, scene: Path, stem: Path) -> tuple[Command, Command]:
    """We and GeoDeep, on one net. The outlines go to `STEM.ours.geojson` and `.theirs.geojson`."""
    manifest, exported = stem.with_suffix(".json"), stem.with_suffix(".geodeep.onnx")
    export_for_geodeep(net, exported)
    # No threshold on confidence, since GeoDeep has none.
    head = {"category": "solar_panel", "output": "solar_panel", "kind": "mask", "min_area_m2": 2}
    manifest.write_text(json.dumps({"nets": [{"file": str(net), "gsd_m": 0.2, "heads": [head]}]}))
    peer = Path(sys.executable).with_name("geodeep")
    flags = ["--classes", "solar_panel", "--max-threads", "2"]
    return (
        [*search(scene, stem.with_suffix(".ours.geojson")), "--weights", manifest],
        [peer, scene, exported, *flags, "--output", stem.with_suffix(".theirs.geojson")],
    )


def search(scene: Path, output: Path) -> Command:
    flags = ["--geometry", "outline"]
    return [BINARY, "search", "solar panels", "--imagery", scene, *flags, "-o", output]


def main(image: str, epsg: str, folder: Path) -> None:
    scene, first = folder / "scene.tif", folder / "first.onnx"
    # GeoDeep scales only by whole factors.
    warp = ["gdalwarp", "-q", "-t_srs", f"EPSG:{epsg}", "-tr", "0.2", "0.2", "-r", "bilinear"]
    subprocess.run([*warp, "-of", "COG", image, scene], check=True)
    released = f"{FIRST_RELEASE}:{NET.relative_to(ROOT)}"
    first.write_bytes(subprocess.check_output(["git", "-C", ROOT, "show", released]))
    commands = {"geoloupe as shipped": search(scene, folder / "shipped.geojson")}
    for name, net in (("first", first), ("main", NET)):
        names = (f"{program} with the {name} net" for program in ("geoloupe", "GeoDeep"))
        commands.update(zip(names, rivals(net, scene, folder / name), strict=True))
    rounds = [[timed(command) for command in commands.values()] for _ in range(RUNS)]
    for name, runs in zip(commands, zip(*rounds, strict=True), strict=True):
        seconds, megabytes = (statistics.median(figures) for figures in zip(*runs, strict=True))
        print(f"{name}: {seconds:.2f} s, {megabytes:.0f} MB")
    ours, theirs = (
        int.from_bytes(mask(folder / f"main.{whose}.geojson", scene))
        for whose in ("ours", "theirs")
    )
    print(f"main mask IoU {(ours & theirs).bit_count() / (ours | theirs).bit_count():.3f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], sys.argv[2], Path(scratch))
