"""The inputs of the tests in tests/jobs, and NumPy's results for them.

Inputs are short binary fractions, so most sums are exact in any order and in any of the float types.
"""

from collections.abc import Callable, Iterator
from zlib import crc32

import numpy as np
from numpy import arange, newaxis
from numpy.random import Generator
from numpy.typing import ArrayLike
from subscripts import Array
from tables import row

Named = dict[str, ArrayLike]
JOBS: list[Callable[[Generator], Named]] = []
BFLOAT16_BITS = 8
FP8_E4M3_BITS = 4


def job(function: Callable[[Generator], Named]) -> Callable[[Generator], Named]:
    JOBS.append(function)
    return function


def whole(rng: Generator, *shape: int, high: int = 99) -> Array:
    return rng.integers(-high, high + 1, shape).astype(np.float64)


def eighths(rng: Generator, *shape: int) -> Array:
    return whole(rng, *shape, high=255) / 8


def rounded(x: Array, significant_bits: int) -> Array:
    """Rounds to the nearest even of a float type that NumPy lacks, within its normal range."""
    fraction, exponent = np.frexp(x)
    return np.ldexp(np.rint(np.ldexp(fraction, significant_bits)), exponent - significant_bits)


def updated_at(ufunc: np.ufunc, x: Array, index: object, values: ArrayLike) -> Array:
    result = x.copy()
    ufunc.at(result, index, values)
    return result


def routes(rng: Generator, tokens: int, experts: int, chosen: int) -> Array:
    return rng.permuted(np.tile(arange(experts) < chosen, (tokens, 1)), axis=1)


@job
def embedding(rng: Generator) -> Named:
    wte, wpe, tok = eighths(rng, 11, 9), eighths(rng, 7, 9), rng.integers(11, size=(3, 5))
    return dict(wte=wte, wpe=wpe, tok=tok, out=rounded(wte[tok] + wpe[:5], BFLOAT16_BITS))


@job
def embedding_backward(rng: Generator) -> Named:
    dwte, dwpe, dout = eighths(rng, 7, 9), eighths(rng, 7, 9), eighths(rng, 3, 5, 9)
    tok = rng.integers(7, size=(3, 5))
    new_dwte, new_dwpe = updated_at(np.add, dwte, tok, dout), dwpe.copy()
    new_dwpe[:5] += dout.sum(0)
    narrow_dwte = rounded(new_dwte, BFLOAT16_BITS)
    return dict(
        dwte=dwte,
        dwpe=dwpe,
        dout=dout,
        tok=tok,
        new_dwte=new_dwte,
        new_dwpe=new_dwpe,
        narrow_dwte=narrow_dwte,
    )


@job
def paged_write(rng: Generator) -> Named:
    blocks, heads, width, block_size, x, scale = 3, 3, 6, 5, 2, 0.5
    slot = np.array([7, -1, 0, 13, -1, 4, -6])
    k, v = eighths(rng, 7, heads, width), eighths(rng, 7, heads, width)
    kc = whole(rng, blocks, heads, width // x, block_size, x, high=9)
    vc = whole(rng, blocks, heads, width, block_size, high=9)
    new_kc, new_vc, m = kc.copy(), vc.copy(), slot >= 0
    block, offset = slot[m] // block_size, slot[m] % block_size
    new_kc[block, :, :, offset] = rounded(k[m] / scale, FP8_E4M3_BITS).reshape(-1, heads, width // x, x)
    new_vc[block, :, :, offset] = rounded(v[m] / scale, FP8_E4M3_BITS)
    return dict(slot=slot, k=k, v=v, kc=kc, vc=vc, new_kc=new_kc, new_vc=new_vc)


@job
def paged_read(rng: Generator) -> Named:
    kc, table, t = whole(rng, 7, 3, 2, 5), rng.permutation(7)[:6].reshape(2, 3), arange(7)
    return dict(kc=kc, table=table, k=kc[table[:, t // 3], t % 3])


@job
def rotary(rng: Generator) -> Named:
    q, pos, h = eighths(rng, 5, 3, 6), rng.integers(9, size=5), 3
    angle = arange(9)[:, newaxis] * 10.0 ** (-arange(h) / h)
    cs = np.rint(np.hstack([np.cos(angle), np.sin(angle)]) * 64) / 64
    new_q = q.copy()
    c, s = cs[pos, newaxis, :h], cs[pos, newaxis, h:]
    a, b = new_q[..., 0::2], new_q[..., 1::2]
    a[...], b[...] = a * c - b * s, b * c + a * s
    return dict(q=q, pos=pos, cs=cs, new_q=rounded(new_q, BFLOAT16_BITS))


@job
def cross_entropy(rng: Generator) -> Named:
    p, y = rng.integers(1, 32, (3, 5, 7)) / 32, rng.choice([0, 1, 2, 3, 4, 255], (3, 7))
    n, s = np.nonzero(y != 255)
    g = np.where(y[:, newaxis] == 255, 0, p)
    g[n, y[n, s], s] -= 1
    return dict(p=p, y=y, loss=-np.log(p[n, y[n, s], s]).sum(), g=g)


@job
def expert_permute(rng: Generator) -> Named:
    x, route = whole(rng, 7, 9), routes(rng, 7, 5, 2)
    o = np.argsort(~route.T.ravel(), stable=True)[:14]
    return dict(x=x, route=route, xp=x[o % 7], count=route.sum())


@job
def expert_unpermute(rng: Generator) -> Named:
    y, w = np.abs(eighths(rng, 21, 9)), rng.integers(1, 16, 21) / 16
    o = np.flatnonzero(routes(rng, 7, 5, 3).T)
    out = updated_at(np.add, np.zeros((7, 9)), o % 7, y * w[:, newaxis])
    return dict(y=y, w=w, o=o, out=rounded(out, BFLOAT16_BITS))


@job
def beam_reorder(rng: Generator) -> Named:
    kv, src = whole(rng, 2, 5, 3, 7), np.array([3, 0, 0, 4, 1])
    return dict(kv=kv, src=src, new_kv=kv[:, src])


@job
def top_p(rng: Generator) -> Named:
    probabilities = rng.multinomial(256, rng.dirichlet(np.ones(37)), 3) / 256
    order = np.argsort(-probabilities, stable=True)
    ps, pick = np.take_along_axis(probabilities, order, -1), rng.integers(5, size=(3, 1))
    new_ps = ps.copy()
    new_ps[ps.cumsum(-1) - ps > 0.75] = 0
    return dict(ps=ps, order=order, pick=pick, new_ps=new_ps, tok=order[arange(3)[:, newaxis], pick])


@job
def aggregation(rng: Generator) -> Named:
    # Few values make ties, and the last node receives nothing.
    x, src, dst = whole(rng, 9, 5, high=4), rng.integers(9, size=31), rng.integers(8, size=31)
    named: Named = dict(x=x, src=src, dst=dst, sum=updated_at(np.add, np.zeros_like(x), dst, x[src]))
    for name, ufunc, arg, start in (
        ("min", np.minimum, np.argmin, np.inf),
        ("max", np.maximum, np.argmax, -np.inf),
    ):
        named[name] = updated_at(ufunc, np.full_like(x, start), dst, x[src])
        edges = [np.flatnonzero(dst == node) for node in range(9)]
        named[f"arg{name}"] = [e[arg(x[src[e]], 0)] if e.size else np.full(5, 31) for e in edges]
    return named


@job
def particle_in_cell(rng: Generator) -> Named:
    n, dx = 7, 0.5
    x, field = np.append(rng.integers(n * 16, size=36) / 32, 3.375), eighths(rng, n)
    j = (x / dx).astype(int)
    f, rho = x / dx - j, np.zeros(n)
    np.add.at(rho, j, 1 - f)
    np.add.at(rho, (j + 1) % n, f)
    return dict(x=x, field=field, rho=rho, e=(1 - f) * field[j] + f * field[(j + 1) % n])


@job
def assembly(rng: Generator) -> Named:
    xyz, ke = eighths(rng, 7, 2), whole(rng, 5, 6, 6)
    conn = np.array([rng.permutation(7)[:3] for _ in range(5)])
    dof = (2 * conn[..., newaxis] + arange(2)).reshape(-1, 6)
    k = updated_at(np.add, np.zeros((14, 14)), (dof[:, :, newaxis], dof[:, newaxis, :]), ke)
    return dict(xyz=xyz, conn=conn, ke=ke, xe=xyz[conn], k=k)


@job
def palette(rng: Generator) -> Named:
    table, labels = rng.integers(256, size=(256, 3)), rng.integers(256, size=(5, 7))
    return dict(table=table, labels=labels, rgb=table[labels])


@job
def remap(rng: Generator) -> Named:
    im = rng.integers(256, size=(5, 7, 3))
    y, x = rng.integers(-8, 24, (7, 5)) / 4, rng.integers(-8, 32, (7, 5)) / 4
    y0, x0 = np.floor(y).astype(int), np.floor(x).astype(int)
    wy, wx = (1 - (y - y0), y - y0), (1 - (x - x0), x - x0)
    out = sum(
        (wy[a] * wx[b])[..., newaxis] * im[np.clip(y0 + a, 0, 4), np.clip(x0 + b, 0, 6)]
        for a in (0, 1)
        for b in (0, 1)
    )
    return dict(im=im, y=y, x=x, out=out)


@job
def im2col(rng: Generator) -> Named:
    im, k, stride = whole(rng, 3, 5, 7), arange(3), 2
    yy = k[:, newaxis, newaxis, newaxis] + stride * arange(3)[:, newaxis]
    xx = k[:, newaxis, newaxis] + stride * arange(4)
    return dict(im=im, col=np.pad(im, ((0, 0), (1, 1), (1, 1)))[:, yy, xx])


@job
def grouping(rng: Generator) -> Named:
    xyz, centre, idx = eighths(rng, 2, 11, 3), eighths(rng, 2, 3, 3), rng.integers(11, size=(2, 3, 5))
    g = xyz[arange(2)[:, newaxis, newaxis], idx] - centre[:, :, newaxis]
    return dict(xyz=xyz, centre=centre, idx=idx, g=g)


@job
def interpolation(rng: Generator) -> Named:
    f, d = rng.integers(1, 99, (2, 7, 5)), rng.integers(1, 40, (2, 3, 7)) / 8
    nn = np.argsort(d, stable=True)[..., :3]
    nearness = 1 / (np.take_along_axis(d, nn, -1) + 1e-8)
    w = nearness / nearness.sum(2, keepdims=True)
    return dict(f=f, d=d, out=(f[arange(2)[:, newaxis, newaxis], nn] * w[..., newaxis]).sum(2))


@job
def pillars(rng: Generator) -> Named:
    feat, bev = whole(rng, 11, 3), np.zeros((2, 3, 5, 7))
    c = np.stack(np.unravel_index(rng.permutation(70)[:11], (2, 1, 5, 7)), axis=1)
    bev[c[:, 0], :, c[:, 2], c[:, 3]] = feat
    return dict(feat=feat, c=c, bev=bev)


@job
def laplace(rng: Generator) -> Named:
    u, m = whole(rng, 7, 9), np.s_[1:-1]
    new_u = u.copy()
    new_u[m, m] = (u[:-2, m] + u[2:, m] + u[m, :-2] + u[m, 2:]) / 4
    return dict(u=u, new_u=new_u)


@job
def lattice_boltzmann(rng: Generator) -> Named:
    f, wall = whole(rng, 5, 7, 9), rng.random((5, 7)) < 0.3
    cx, cy = np.array([0, 0, 1, 1, 1, 0, -1, -1, -1]), np.array([0, 1, 1, 0, -1, -1, -1, 0, 1])
    opposite = [0, 5, 6, 7, 8, 1, 2, 3, 4]
    y, x = arange(5)[:, newaxis, newaxis], arange(7)[:, newaxis]
    new_f = f[(y - cy) % 5, (x - cx) % 7, arange(9)]
    new_f[wall] = new_f[wall][:, opposite]
    return dict(f=f, wall=wall, cx=cx, cy=cy, opposite=opposite, new_f=new_f)


@job
def confusion(rng: Generator) -> Named:
    t, p = rng.choice([-1, 0, 1, 2, 3, 4, 5, 255], 101), rng.integers(5, size=101)
    ok = (t >= 0) & (t < 5)
    return dict(t=t, p=p, h=updated_at(np.add, np.zeros((5, 5)), (t[ok], p[ok]), 1))


@job
def proposals(rng: Generator) -> Named:
    corner, s = rng.integers(99, size=(37, 2)), rng.integers(16, size=37) / 16
    b = np.hstack([corner, corner + rng.integers(8, 40, (37, 2))])
    big = (b[:, 2] - b[:, 0] >= 16) & (b[:, 3] - b[:, 1] >= 16)
    return dict(b=b, s=s, best=b[big][np.argsort(s[big], stable=True)[::-1][:11]])


def job_lines() -> Iterator[str]:
    for function in JOBS:
        # Each job has a seed of its own, so that editing one leaves the others' data as it is.
        for name, values in function(np.random.default_rng(crc32(function.__name__.encode()))).items():
            yield row(f"{function.__name__}.{name}.shape", np.shape(values))
            yield row(f"{function.__name__}.{name}", np.ravel(values))
