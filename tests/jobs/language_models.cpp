// Indexing from the training and serving of language models.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <fancy/deterministic.hpp>
#include <fancy/masks.hpp>
#include <fancy/reduce.hpp>
#include <fancy/sort.hpp>

#include "job.hpp"

namespace language_models_test {

using bf16 = __nv_bfloat16;
using fp8 = __nv_fp8_e4m3;
using std::int64_t;

/// The keys, their sort, and the sums.
constexpr int ordered_sum_launches = sort_launches + 2;

TEST_CASE("token and position embedding") {
  check_job("embedding", 1, [](auto on, const job_data& data) {
    const auto wte = data.input<bf16, 2>("wte"), wpe = data.input<bf16, 2>("wpe");
    const auto tok = data.input<int, 2>("tok");

    data.expect("out", fx::eval(on, wte(tok) + wpe(slice(tok.extent(1)))));
  });
}

TEST_CASE("embedding backward") {
  check_job("embedding_backward", 2, [](auto on, const job_data& data) {
    const auto dwte = data.input<float, 2>("dwte"), dwpe = data.input<float, 2>("dwpe");
    const auto dout = data.input<bf16, 3>("dout");
    const auto tok = data.input<int, 2>("tok");

    fx::add_at(on, dwte(tok), dout);
    fx::update(on, dwpe(slice(tok.extent(1))), fx::sum(fx::astype<float>(dout), 0), fx::plus{});
    data.expect("new_dwte", dwte);
    data.expect("new_dwpe", dwpe);
  });
}

TEST_CASE("embedding backward into bfloat16, summed in float and rounded once") {
  check_job("embedding_backward", ordered_sum_launches, [](auto on, const job_data& data) {
    const auto dwte = data.input<bf16, 2>("dwte");
    const auto dout = data.input<bf16, 3>("dout");
    const auto tok = data.input<int, 2>("tok");

    fx::add_at(on.deterministic(), dwte(tok), dout);
    data.expect("narrow_dwte", dwte);
  });
}

TEST_CASE("paged cache write, from half to fp8") {
  check_job("paged_write", 2, [](auto on, const job_data& data) {
    const auto k = data.input<__half, 3>("k"), v = data.input<__half, 3>("v");
    const auto kc = data.input<fp8, 5>("kc");  // block, head, width / x, offset, x
    const auto vc = data.input<fp8, 4>("vc");  // block, head, width, offset
    const auto slot = data.input<int64_t, 1>("slot");
    const int block_size = 5, heads = 3, x = 2;
    const float scale = 0.5F;

    // Division is floored, so a negative slot has a negative block, and is skipped.
    const auto block = fx::or_skip(slot / block_size);
    fx::assign(on, kc(block, _, _, slot % block_size), fx::reshape(k, slot.size(), heads, -1, x) / scale);
    fx::assign(on, vc(block, _, _, slot % block_size), v / scale);
    data.expect("new_kc", kc);
    data.expect("new_vc", vc);
  });
}

TEST_CASE("paged cache read") {
  check_job("paged_read", 1, [](auto on, const job_data& data) {
    const auto kc = data.input<__half, 4>("kc");
    const auto table = data.input<int, 2>("table");
    const int block_size = 3, length = 7;

    const auto t = fx::arange(length);
    data.expect("k", fx::eval(on, kc(table(_, t / block_size), t % block_size)));
  });
}

TEST_CASE("rotary embedding, in place") {
  check_job("rotary", 1, [](auto on, const job_data& data) {
    const auto q = data.input<bf16, 3>("q");
    const auto cs = data.input<float, 2>("cs");
    const auto pos = data.input<int64_t, 1>("pos");
    const int h = 3;

    const auto c = cs(pos, newaxis, slice(h)), s = cs(pos, newaxis, slice(h, none));
    const auto a = q(ellipsis, "0::2"_s), b = q(ellipsis, "1::2"_s);
    fx::assign(on, fx::tie(a, b), a * c - b * s, b * c + a * s);
    data.expect("new_q", q);
  });
}

TEST_CASE("cross-entropy loss and gradient, with an ignore label") {
  check_job("cross_entropy", 3, [](auto on, const job_data& data) {
    const auto p = data.input<float, 3>("p");
    const auto y = data.input<float, 2>("y");
    const int ignore = 255;

    const auto n = fx::arange(p.extent(0))(_, newaxis);
    const auto s = fx::arange(p.extent(2));
    const auto label = fx::astype<int>(y);
    const auto loss = fx::sum(on, -fx::log(p(n, fx::or_fill(label, 1), s)));
    const auto g = fx::eval(on, fx::where(label(_, newaxis) == ignore, 0, p));
    fx::update(on, g(n, fx::assume_unique(fx::or_skip(label)), s), 1, fx::minus{});
    data.expect("loss", loss, 1e-6);
    data.expect("g", g);
  });
}

TEST_CASE("tokens permuted to their experts") {
  check_job("expert_permute", argsort_launches + 1, [](auto on, const job_data& data) {
    const auto x = data.input<bf16, 2>("x");
    const auto route = data.input<bool, 2>("route");
    const int tokens = 7, chosen = 2;

    const auto o = fx::argsort(on, ~fx::ravel(fx::transpose(route)))(slice(tokens * chosen));
    data.expect("xp", fx::eval(on, x(o % tokens)));
  });
}

TEST_CASE("tokens permuted to their experts, with no sort") {
  check_job("expert_permute", 1, [](auto on, const job_data& data) {
    const auto x = data.input<bf16, 2>("x");
    const auto route = data.input<bool, 2>("route");
    const int tokens = 7, chosen = 2, experts = 5, width = 9;
    const auto xp = zeros<bf16>(tokens * chosen, width);
    const auto count = filled<int>(fx::shape<0>{}, 0);

    fx::compact(on, xp, count, fx::broadcast_to(x, experts, tokens, width), fx::transpose(route));
    data.expect("xp", xp);
    data.expect("count", count);
  });
}

TEST_CASE("experts' outputs weighted and returned to their tokens") {
  const auto unpermute = [](auto on, const job_data& data, double tolerance) {
    const auto y = data.input<bf16, 2>("y");
    const auto w = data.input<float, 1>("w");
    const auto o = data.input<int64_t, 1>("o");
    const int tokens = 7;
    const auto out = zeros<bf16>(tokens, y.extent(1));

    fx::add_at(on, out(o % tokens), y * w(_, newaxis));
    data.expect("out", out, tolerance);
  };
  // With atomics, the terms, two partial sums and NumPy's result are each rounded, by up to 2^-8.
  check_job("expert_unpermute", 1, [&](auto on, const job_data& data) { unpermute(on, data, 1.0 / 64); });
  check_job("expert_unpermute", ordered_sum_launches,
            [&](auto on, const job_data& data) { unpermute(on.deterministic(), data, 0); });
}

TEST_CASE("beam-search reorder, in place") {
  check_job("beam_reorder", 2, [](auto on, const job_data& data) {
    const auto kv = data.input<float, 4>("kv");
    const auto src = data.input<int64_t, 1>("src");

    fx::assign(on, kv, kv(_, src));
    data.expect("new_kv", kv);
  });
}

TEST_CASE("top-p filter") {
  check_job("top_p", 3, [](auto on, const job_data& data) {
    const auto ps = data.input<float, 2>("ps");
    const auto order = data.input<int64_t, 2>("order"), pick = data.input<int64_t, 2>("pick");

    fx::assign(on, ps(fx::cumsum(on, ps, -1) - ps > 0.75), 0);
    data.expect("new_ps", ps);
    data.expect("tok", fx::eval(on, fx::take_along_axis(order, pick, -1)));
  });
}

}  // namespace language_models_test
