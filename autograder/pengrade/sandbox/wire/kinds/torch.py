"""PyTorch's tensors. A gradient is worked out by whichever side holds that part of the graph."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np
import torch

from pengrade.sandbox.wire.kinds import Kind, NotPlainError, State, Views
from pengrade.sandbox.wire.kinds.numpy import check_shape, fits

_DTYPES = {str(each): each for each in vars(torch).values() if isinstance(each, torch.dtype)}
_CUT_OFF = "a tensor that the test computed, which reaches the answer without its autograd graph"


def _content(tensor: Any) -> tuple[str, tuple[int, ...], bytes]:
    if tensor.layout != torch.strided or not tensor.is_cpu or tensor.is_quantized:
        raise NotPlainError
    flat = torch.empty(tensor.numel(), dtype=tensor.dtype).copy_(tensor.detach().reshape(-1))
    content = flat.view(torch.uint8).numpy().tobytes() if len(flat) else b""
    return str(tensor.dtype), tuple(tensor.shape), content


def _data(dtype: str, shape: tuple[int, ...], content: bytes) -> Any:
    check_shape(shape)
    if dtype.startswith("torch.q"):
        raise NotPlainError
    data = torch.empty(0, dtype=_DTYPES[dtype])
    if content:
        data = torch.from_numpy(np.frombuffer(content, np.uint8).copy()).view(data.dtype)
    return data.reshape(shape).clone()


def _state(tensor: Any) -> tuple[Any, ...]:
    return _content(tensor), tensor.requires_grad, tensor.grad if tensor.is_leaf else None


def _restore(tensor: Any, state: tuple[Any, ...]) -> None:
    content, requires_grad, grad = state
    data = _data(*content)
    if (data.shape, data.dtype) == (tensor.shape, tensor.dtype):
        tensor.data.copy_(data)
    else:
        tensor.data = data
    if tensor.is_leaf:
        tensor.requires_grad, tensor.grad = requires_grad, grad


def _leaf(is_parameter: bool, state: tuple[Any, ...]) -> Any:
    content, requires_grad, grad = state
    data = _data(*content)
    tensor = torch.nn.Parameter(data, False) if is_parameter else data
    tensor.requires_grad, tensor.grad = requires_grad, grad
    return tensor


def _leaf_parts(tensor: Any) -> tuple[bool, tuple[Any, ...]]:
    return isinstance(tensor, torch.nn.Parameter), _state(tensor)


def _parts(tensor: Any) -> tuple[Any, ...]:
    if tensor.grad_fn is None:
        return _leaf_parts(tensor)
    leaves = tuple(_leaves(tensor.grad_fn))

    def gradients(grad: Any) -> Any:
        keep = torch.is_grad_enabled()
        return torch.autograd.grad(tensor, leaves, grad, True, keep, allow_unused=True)

    return _content(tensor), type(tensor.grad_fn).__name__, gradients, leaves


def _leaves(last: Any) -> Iterator[Any]:
    waiting, seen = [last], {last}
    while waiting:
        node = waiting.pop()
        if hasattr(node, "variable") and node.variable.requires_grad:
            yield node.variable
        for earlier, _ in node.next_functions:
            if earlier is not None and earlier not in seen:
                seen.add(earlier)
                waiting.append(earlier)


def _tensor(*parts: Any) -> Any:
    if len(parts) == 2:
        return _leaf(*parts)
    content, step, gradients, leaves = parts
    with torch.enable_grad():
        return _step_named(step).apply([_data(*content)], gradients, *leaves)


@cache
def _step_named(name: str) -> Any:
    """One step of the judge's graph that stands for all of the worker's, and prints as its last."""

    def forward(context: Any, data: list[Any], gradients: Callable[..., Any], *leaves: Any) -> Any:
        context.gradients, context.leaves = gradients, leaves
        return data.pop()

    def backward(context: Any, grad: Any) -> Any:
        return None, None, *context.gradients(grad)

    members = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    step: Any = type("Step", (torch.autograd.Function,), members)
    step._backward_cls.__name__ = name
    return step


def _place(base: Any, view: Any) -> tuple[Any, ...] | None:
    # One that is part of a graph has to arrive as a step of it.
    if view.requires_grad or base.layout != torch.strided or not view.numel():
        return None
    if base.untyped_storage().data_ptr() != view.untyped_storage().data_ptr():
        return None
    offset = view.storage_offset() - base.storage_offset()
    return (offset, view.stride(), base.stride()) if 0 <= offset < base.numel() else None


def _view(base: Any, value: Any, place: tuple[Any, ...]) -> Any:
    if type(value) is not torch.Tensor or not base.is_contiguous():
        return None
    offset, strides, base_strides = place[0], tuple(place[1]), place[2]
    alike = (base.dtype, base.stride()) == (value.dtype, base_strides)
    if not (alike and fits(base.numel(), value.shape, offset, strides)):
        return None
    return base.detach().as_strided(value.shape, strides, base.storage_offset() + offset)


KINDS = {
    "tensor": Kind(torch.Tensor, _parts, _tensor, holds=True),
    "size": Kind(torch.Size, iter, lambda *lengths: torch.Size(lengths)),
    "dtype": Kind(torch.dtype, lambda dtype: [str(dtype)], _DTYPES.__getitem__),
    "device": Kind(torch.device, lambda device: [str(device)], torch.device),
}
STATES = {
    torch.Tensor: State(
        _state,
        _restore,
        reduce=lambda tensor: (_leaf, _leaf_parts(tensor)),
        views=Views(_place, _view),
        loss=lambda tensor: "" if tensor.is_leaf else _CUT_OFF,
    ),
    torch.Generator: State(
        lambda generator: _content(generator.get_state()),
        lambda generator, state: generator.set_state(_data(*state)),
    ),
}
