"""The image encoder and the mask decoder of `facebook/sam2.1-hiera-tiny`, which draw outlines."""

import io
from collections.abc import Callable, Sequence

import onnx
import torch
from torch import Tensor
from transformers import Sam2Model

from .builder import OPSET, bicubic, external

NAME = "facebook/sam2.1-hiera-tiny"
SIDE = 448
"""Of the input. Every stage's windows divide it, so no work is spent on padding."""
GRID = SIDE // 16
MEAN = (0.485, 0.456, 0.406)
DEVIATION = (0.229, 0.224, 0.225)

Function = Callable[..., tuple[Tensor, ...]]


class Traced(torch.nn.Module):
    """A function of the net, as a module that can be exported."""

    def __init__(self, sam: Sam2Model, function: Function) -> None:
        super().__init__()
        self.sam = sam
        self.function = function

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return self.function(self.sam, *inputs)


def encode(sam: Sam2Model, image: Tensor) -> tuple[Tensor, ...]:
    backbone = sam.vision_encoder.backbone
    mean, deviation = (torch.tensor(values).view(1, 3, 1, 1) for values in (MEAN, DEVIATION))
    x = backbone.patch_embed((image - mean) / deviation)
    # As matrices, since `rten` has no bicubic mode.
    resample = torch.from_numpy(bicubic(7, SIDE // 4)).float()
    places = resample @ backbone.pos_embed @ resample.T
    places = places + backbone.pos_embed_window.repeat(1, 1, SIDE // 32, SIDE // 32)
    x = x + places.permute(0, 2, 3, 1)
    stages = []
    for index, block in enumerate(backbone.blocks):
        x = block(x)
        if index in backbone.stage_ends:
            stages.append(x)
    coarse, middle, fine = sam.vision_encoder.neck(stages)[0][-3:]
    coarse = coarse + sam.no_memory_embedding.view(1, -1, 1, 1)
    return sam.mask_decoder.conv_s0(fine), sam.mask_decoder.conv_s1(middle), coarse


def decode(
    sam: Sam2Model, fine: Tensor, middle: Tensor, coarse: Tensor, points: Tensor, roles: Tensor
) -> tuple[Tensor, ...]:
    """`points` run from 0 to 1. A role is 0 outside, 1 inside, 2 and 3 a box's corners."""
    prompts = sam.prompt_encoder
    marks = prompts.shared_embedding(points[None, None]) + prompts.point_embed(roles)
    marks = torch.cat([marks, prompts.not_a_point_embed.weight[None, None]], dim=2)
    steps = (torch.arange(GRID) + 0.5) / GRID
    grid = torch.stack(torch.meshgrid(steps, steps, indexing="xy"), dim=-1)
    decoder = sam.mask_decoder
    asked = [decoder.obj_score_token.weight, decoder.iou_token.weight, decoder.mask_tokens.weight]
    tokens, image = decoder.transformer(
        point_embeddings=torch.cat([torch.cat(asked)[None, None], marks], dim=2),
        image_embeddings=coarse + prompts.no_mask_embed.weight.view(1, -1, 1, 1),
        image_positional_embeddings=sam.shared_image_embedding(grid).permute(2, 0, 1)[None],
        attention_similarity=None,
    )
    image = decoder.upscale_conv1(image.transpose(2, 3).reshape(1, -1, GRID, GRID)) + middle
    image = decoder.activation(decoder.upscale_layer_norm(image))
    image = decoder.activation(decoder.upscale_conv2(image) + fine)
    layers = enumerate(decoder.output_hypernetworks_mlps)
    filters = torch.cat([layer(tokens[0, :, 2 + index]) for index, layer in layers])
    return filters @ image[0].flatten(1), decoder.iou_prediction_head(tokens[0, :, 1])[0]


def exported(
    module: Traced, inputs: dict[str, Tensor], outputs: Sequence[str], varying: Sequence[str] = ()
) -> onnx.ModelProto:
    file = io.BytesIO()
    torch.onnx.export(
        module,
        tuple(inputs.values()),
        file,
        input_names=list(inputs),
        output_names=list(outputs),
        dynamic_axes={name: {0: "count"} for name in varying},
        opset_version=OPSET,
        do_constant_folding=False,
        dynamo=False,
    )
    model = onnx.load_from_string(file.getvalue())
    for node in model.graph.node:
        node.ClearField("name")
    names = {}
    for tensor in model.graph.initializer:
        name = tensor.name
        tensor.CopyFrom(external(name.removeprefix("sam."), tuple(tensor.dims)))
        names[name] = tensor.name
    # The exporter's names for values would be most of the file.
    for node in model.graph.node:
        names |= {name: str(len(names) + at) for at, name in enumerate(node.output) if "/" in name}
        node.input[:] = [names.get(name, name) for name in node.input]
        node.output[:] = [names.get(name, name) for name in node.output]
    return model


def encoder_and_decoder() -> tuple[onnx.ModelProto, onnx.ModelProto]:
    sam = Sam2Model.from_pretrained(NAME, attn_implementation="eager").eval()
    image = torch.zeros(1, 3, SIDE, SIDE)
    with torch.no_grad():
        features = dict(zip(("fine", "middle", "coarse"), encode(sam, image), strict=True))
        prompt = {"points": torch.zeros(2, 2), "roles": torch.ones(2, dtype=torch.int32)}
        return (
            exported(Traced(sam, encode), {"image": image}, list(features)),
            exported(Traced(sam, decode), features | prompt, ("masks", "quality"), list(prompt)),
        )
