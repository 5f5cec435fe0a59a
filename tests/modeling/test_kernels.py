import pytest
import torch
from torch import nn
from torch.nn import functional
from transformers import AutoModel

from eventive.modeling import kernels
from eventive.modeling.hardware import gains_from_bf16
from eventive.modeling.layers import Biaffine, LayerMix, Transformer, distance_buckets
from tests.tiny import FAMILIES, corpus, jseegraph, randomize


@pytest.mark.parametrize("rows", [1, 16, 37, 600])
def test_padded_linear_equals_torch_with_gradients(rows):
    torch.manual_seed(rows)
    inputs, weight = (torch.randn(shape).bfloat16().requires_grad_() for shape in [(1, rows, 8), (5, 8)])
    ours, theirs = kernels.linear(inputs, weight), functional.linear(inputs, weight)
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(*(torch.autograd.grad(y.square().sum(), (inputs, weight)) for y in (ours, theirs)))


@pytest.mark.skipif(not gains_from_bf16(torch.device("cpu")), reason="needs a CPU with bfloat16")
@pytest.mark.parametrize("rows", [1, 37, 600])
def test_a_stack_of_fixed_weights_equals_torchs_products(rows):
    torch.manual_seed(rows)
    inputs, weight, bias = (torch.randn(shape).bfloat16() for shape in [(2, rows, 8), (3, 5, 8), (15,)])
    expected = torch.einsum("brk,snk->brsn", inputs.float(), weight.float()).flatten(2) + bias
    found = kernels.linear(inputs, kernels.FixedWeight(weight, requires_grad=False), bias)
    torch.testing.assert_close(found.float(), expected, atol=0.02, rtol=0.02)


@pytest.mark.parametrize("rate", [0.1, 0.8])
def test_dropout_drops_its_share_in_every_position_and_keeps_the_mean(rate):
    torch.manual_seed(0)
    dropped = kernels.dropout(torch.ones(50_001, 4), rate)
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([rate] * 4, abs=0.01)
    assert dropped.unique().tolist() == pytest.approx([0, 1 / (1 - rate)])


@pytest.mark.parametrize("learned", [False, True])
def test_attention_equals_torch(learned):
    query, key, value = torch.randn(3, 2, 2, 5, 4)
    bias = torch.randn(2, 2, 5, 5, requires_grad=learned)
    expected = functional.scaled_dot_product_attention(query, key, value, bias)
    torch.testing.assert_close(kernels.attention(query, key, value, bias, 0.0), expected)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-5), (torch.bfloat16, 0.06)])
def test_the_fast_encoder_equals_the_plain_one_on_a_padded_batch(encoders, family, dtype, tolerance):
    extractor = jseegraph(encoders(family), corpus())
    plain = AutoModel.from_pretrained(encoders(family), attn_implementation="eager")
    with torch.no_grad():
        for name, weight in plain.named_parameters():  # attention strong enough for a lost mask to show
            weight.mul_(8 if weight.ndim == 2 and "embeddings" not in name else 1)
    extractor.model.encoder.load_state_dict(plain.state_dict(), strict=False)
    batch = extractor.processor(corpus())
    ids, mask = batch["input_ids"], batch["attention_mask"]
    ours = extractor.model.encoder.to(dtype)(ids, attention_mask=mask).last_hidden_state.float()
    difference = (ours - plain(ids, attention_mask=mask).last_hidden_state)[mask.bool()]
    assert difference.abs().mean() < tolerance / 4 and difference.abs().max() < tolerance * 4


def test_biaffine_equals_equation_2():
    layer = Biaffine(3, 2)
    layer.initialize()
    randomize(layer, 1)
    left, right = torch.randn(1, 4, 3), torch.randn(1, 5, 3)
    scores = layer(left, right)
    for i, x in enumerate(left[0]):
        for j, y in enumerate(right[0]):
            expected = torch.stack([x @ u @ y for u in layer.bilinear]) + layer.left(x) + layer.right(y)
            torch.testing.assert_close(scores[0, i, j], expected)


def test_layer_mix_is_a_weighted_sum_of_normalised_layers_and_survives_dropping_all():
    mix = LayerMix(3, 4, dropout=1.0)
    mix.initialize()
    layers = tuple(torch.randn(3, 2, 5, 4))
    expected = sum(w * mix.norm(layer) for w, layer in zip(randomize(mix).scores.softmax(0), layers, strict=True))
    torch.testing.assert_close(mix.eval()(layers), expected)
    assert mix.train()(layers).isfinite().all()


def test_packed_layers_equal_torchs_on_each_sentence_alone():
    torch.manual_seed(0)
    ours = Transformer(2, 8, 2, 16, 0.0, 0.0, relative=False)
    theirs = [nn.TransformerEncoderLayer(8, 2, 16, 0.0, batch_first=True, norm_first=True) for _ in ours.layers]
    for layer, other in zip(ours.layers, theirs, strict=True):
        other.self_attn.in_proj_weight, other.self_attn.in_proj_bias = layer.attention_input.parameters()
        other.self_attn.out_proj = layer.attention_output
        other.linear1, other.linear2 = layer.feed_forward[1], layer.feed_forward[4]
    states, lengths = torch.randn(3, 5, 8, requires_grad=True), [2, 5, 1]
    real = torch.arange(5) < torch.tensor(lengths)[:, None]
    found = ours(states, real, torch.arange(5))[real]
    expected = torch.cat([nn.Sequential(*theirs)(states[row, :length]) for row, length in enumerate(lengths)])
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(*(torch.autograd.grad(y.square().sum(), states) for y in (found, expected)))


def test_distance_buckets_are_exact_nearby_and_ordered_throughout():
    buckets = distance_buckets(torch.arange(-600, 601))
    assert buckets[592:609].tolist() == list(range(8, 25))
    assert (buckets.diff() >= 0).all() and buckets.unique().tolist() == list(range(33))
