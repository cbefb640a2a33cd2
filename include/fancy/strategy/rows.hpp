// The `rows` strategy: a pack a thread, with one index for the pack. It can run any statement.
#pragma once

#include <fancy/kernel/pack_kernel.hpp>

#if !defined(__CUDACC_RTC__)

#include <fancy/plan/gpu.hpp>
#include <fancy/plan/walks.hpp>

namespace fancy::detail {

struct rows_strategy {
  static constexpr std::string_view name = "rows";
  static constexpr bool reads_ahead = true;

  static constexpr bool has_kernel(const statement_facts& facts) {
    return facts.is_tuned() || facts.all.slots == 0;
  }

  static bool accept(census& tree, const planning& asked, plan& chosen) {
    const int width = asked.facts.row_width();
    if (!asked.is_narrow && asked.facts.flat_reaches_far()) return false;
    const bool slides = indices_slide(tree, asked) && aligning_lead(tree, width) == 0;
    if (tree.any_index_varies_along(inner_axis) && !slides) {
      if (!asked.must || asked.is_narrow) return false;
      // No other tuned kernel reaches beyond 32 bits, and in rows of one element no index varies.
      add_inner_axis(tree);
      ++chosen.rank;
    }
    const packing way = best_packing(tree, asked, slides);
    if (way == packing::none && !asked.must) return false;
    const pack_choice packs{.width = way == packing::narrow ? narrow_width(asked.facts) : width,
                            .shares_indices = way != packing::loose,
                            .may_lead = way != packing::spliced};
    plan_packs(tree, asked, packs, chosen);
    chosen.splices_packs =
        way != packing::narrow && !slides && can_splice(tree, asked) && !tree.leaves[0].is_vector;
    chosen.slides = slides;
    chosen.thread_items = packs_in_flight(chosen.width, asked.facts.all.widest);
    return true;
  }

  template <const statement_facts& Facts, class Machine, class Statement>
  static void launch(Machine& machine, const Statement& statement, census& tree, const plan& chosen,
                     fault_sink faults) {
    using narrow = looking_for_broadcasts<narrow_mode<Machine::on_device, true, -1, Facts.accumulates>>;
    const auto path = detail::walk_of<uint32_t, leaves_of<Statement>>(tree, chosen, faults);
    // A kernel of its own, since the registers that it takes would slow the gathers of whole rows.
    if constexpr (Facts.may_slide() && !compiles_late<Machine>) {
      using body = pack_kernel<Statement, following_slides<narrow>, Facts.row_width()>;
      if (chosen.slides) return machine.run(detail::grid_of(tree, chosen), body{statement, path});
    }
    // Wide distances cost a load little, but updates compare theirs across the warp: up to 6% slower.
    if constexpr (Facts.accumulates || (compiles_late<Machine> && indexed<Statement>)) {
      if (!chosen.wide_offsets) return launch_in<Facts, narrow>(machine, statement, path, tree, chosen);
    }
    launch_in<Facts, std::conditional_t<Facts.flat_reaches_far(), narrow, far_reaching<narrow>>>(
        machine, statement, path, tree, chosen);
  }

 private:
  template <const statement_facts& Facts, class Mode, class Machine, class Statement, class Path>
  static void launch_in(Machine& machine, const Statement& statement, const Path& path, const census& tree,
                        const plan& chosen) {
    if constexpr (narrow_width(Facts) > 0) {
      using narrow = pack_kernel<Statement, Mode, narrow_width(Facts)>;
      if (chosen.width < Facts.row_width())
        return machine.run(detail::grid_of(tree, chosen), narrow{statement, path});
    }
    using mode = std::conditional_t<Facts.may_splice_packs(), splicing_packs<Mode>, Mode>;
    using full = pack_kernel<Statement, mode, Facts.row_width()>;
    machine.run(detail::grid_of(tree, chosen), full{statement, path});
  }

  enum class packing : std::uint8_t { none, aligned, spliced, narrow, loose };

  static packing best_packing(const census& tree, const planning& asked, bool slides) {
    const bool aligned_pays = packs_pay(tree, asked, asked.facts.row_width());
    if (!slides && spliced_packs_pay(tree, asked, aligned_pays)) return packing::spliced;
    if (aligned_pays) return packing::aligned;
    const int narrow = narrow_width(asked.facts);
    if (!slides && narrow > 0 && aligning_lead(tree, narrow) == 0 && packs_pay(tree, asked, narrow) &&
        !lanes_take_more(tree, asked, narrow))
      return packing::narrow;
    return loose_packs_pay(tree, asked) ? packing::loose : packing::none;
  }

  static bool can_splice(const census& tree, const planning& asked) {
    const leaf_info& target = tree.leaves[0];
    return asked.facts.may_splice_packs() && target.map.step[inner_axis] == 1 && target.is_aligned_to_size();
  }

  /// For rows of whole packs that make long runs in a misaligned target. If splicing gives no source its
  /// vectors, a lead does better, and so does `flat` on short rows with few indices.
  FANCY_OUT_OF_LINE static bool spliced_packs_pay(const census& tree, const planning& asked, bool lead_pays) {
    const int width = asked.facts.row_width();
    const int64_t columns = tree.extents[inner_axis];
    if (!can_splice(tree, asked) || columns % width != 0 || can_be_vector(tree, 0, width, true)) return false;
    int64_t run = 1;
    for (int d = inner_axis; d >= tree.first_axis && tree.leaves[0].map.step[d] == run; --d)
      run *= tree.extents[d];
    if (run < int64_t{warp_threads} * width || is_masked(tree) || thin_columns(tree, asked.device) ||
        packs_crowd_l1(tree, width, asked.facts.all.work))
      return false;
    const bool has_vectors = has_vector_source(tree, width, 0);
    if (lead_pays) return has_vectors && !has_vector_source(tree, width, aligning_lead(tree, width));
    return has_vectors || columns >= int64_t{8} * width || tree.slots.size >= 3;
  }

  /// Whether long gathered or scattered rows that take no vectors do better with neighbouring lanes than with
  /// spaced ones, as those of wide elements do. They get no strips.
  static bool loose_packs_pay(const census& tree, const planning& asked) {
    const statement_facts& facts = asked.facts;
    return tree.slots.size > 0 && tree.rewrites.borders == 0 && facts.element_bytes == 4 &&
           facts.row_width() == 4 && facts.has_one_target && asked.weighs_instructions(tree) &&
           tree.extents[inner_axis] >= 8 * warp_threads && !is_masked(tree) && has_unit_steps(tree);
  }

  /// Whether the packs of `lanes` are wider, and whole vectors too.
  static bool lanes_take_more(const census& tree, const planning& asked, int narrow) {
    const int width = asked.facts.lane_width();
    return width > narrow && asked.is_narrow && tree.slots.size == 1 &&
           tree.extents[inner_axis] >= 16 * width && aligning_lead(tree, width) == 0 &&
           packs_pay(tree, asked, width);
  }

  /// The lanes of a second kernel, for a table of narrow elements whose rows take no whole vectors; or 0. A
  /// gather has half a vector. A scatter has words, with which a warp cuts fewer sectors than with elements.
  static constexpr int narrow_width(const statement_facts& facts) {
    if (!facts.packs_elements() || !facts.overwrites || facts.all.slots == 0 || facts.row_width() < 8)
      return 0;
    if (facts.target.slots == 0) return facts.all.leaves <= 6 ? facts.row_width() / 2 : 0;
    return facts.all.leaves <= 4 ? lanes_in(4, facts.element_bytes) : 0;
  }
};

}  // namespace fancy::detail

#endif
