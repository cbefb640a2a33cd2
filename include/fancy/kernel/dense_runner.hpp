// Walks rows of a few axes, line by line.
#pragma once

#include <fancy/kernel/digests.hpp>
#include <fancy/kernel/line_packs.hpp>
#include <fancy/kernel/warp_rows.hpp>

namespace fancy::detail {

template <bool OnDevice, bool Across, int Width, class Held, path_kind Path = path_kind{}>
class dense_runner : public team<dense_offset<OnDevice>, Path.is_plain>,
                     public line_packs<OnDevice, Across, Width, Held, Path> {
  using offset = dense_offset<OnDevice>;
  using in_line = line_packs<OnDevice, Across, Width, Held, Path>;

  /// A CPU, with packs along a row.
  static constexpr bool has_vector_loops = !OnDevice && !Across && Width > 1;

 public:
  static constexpr bool is_alone = Path.is_plain && Across;  // in its team

  static constexpr bool keeps_digests = !is_alone;

  using in_line::launch;

  FANCY_HD dense_runner(const row_launch<offset>& plan, thread_id id, unsigned char* shared_memory)
      : team<offset, Path.is_plain>(
            plan.teams, Across || (OnDevice && !Path.is_plain && plan.teams.is_across), id, shared_memory),
        in_line(plan) {
    if constexpr (is_alone) {
      this->item = offset{id.block} * block_threads + id.thread;
      this->member = 0;
      this->exists = true;
    }
    if constexpr (Across) {
      const row_items<offset>& rows = launch.rows;
      if (rows.has_whole_packs) return;
      const offset first = rows.first_row(this->item);
      has_short_pack_ = first + (Width - 1) * rows.lane_rows >= rows.columns;
      if (Path.takes_short_packs && has_short_pack_)
        this->row_lanes = detail::lanes_where<Width>(
            [&](int lane) { return first + lane * rows.lane_rows < rows.columns; });
    } else if (OnDevice && !Path.is_plain && launch.anchor.follows_lead) {
      offset misalignment[1];
      launch.anchor.place(misalignment, launch.rows, this->item);
      lead_ = misalignment[0];
    }
  }

  /// Whether the plain path can run this thread. Across rows, it takes a whole warp or none of it.
  FANCY_HD bool applies() const
    requires(Path.is_plain)
  {
    return !Across ||
           !detail::anyone_in_warp(this->item >= launch.teams.parts ||
                                   ((!Path.takes_short_packs || launch.writes_as_warps) && has_short_pack_));
  }

  template <class Stage, class Totals>
  FANCY_HD void reduce(const pass<offset, Stage>& over, Totals& totals) {
    const auto& reducer = over.statement.writer.reducer;
    constexpr bool has_digests = keeps_digests && std::is_same_v<Stage, typename Held::centre_stage>;
    if constexpr (has_digests) this->held.clear_digests();
    const auto absorb = [&](const auto& values, const auto& at) {
      absorb_pack(reducer, totals, values, at.active);
      if constexpr (has_digests) {
        if (Held::are_spreads || over.walk.makes_digest)
          absorb_pack(typename Held::digester{}, this->held.of_rows, values, at.active);
      }
    };
    const auto tidy = [&] {
      if (Path.is_plain && runs_as_one_member) return;
      detail::tidy(reducer, totals);
      if constexpr (has_digests) detail::tidy(typename Held::digester{}, this->held.of_rows);
    };
    walk(over, absorb, tidy, [&](packs_of<offset, Stage>& packs) {
      if constexpr (!has_vector_loops) {
        // Exponentials would take a larger batch's registers, and much code.
        constexpr int batch = detail::min_of(in_line::template batch_of<typename Stage::value_node>,
                                             has_digests && !Held::are_spreads ? 2 : 4);
        this->template walk_packs<batch>(packs, absorb, tidy);
      } else {
        detail::with_wide_vectors([&] { this->absorb_runs(packs, totals[0]); });
      }
    });
  }

  template <class Statement>
  FANCY_HD void run(const pass<offset, Statement>& last) {
#if defined(__CUDA_ARCH__)
    constexpr bool reads_more_than_results = (leaves_of<Statement> > Statement::facts.reductions + 1);
    if constexpr (OnDevice && Across && (is_specialised ? Width == 1 : Path.is_plain) &&
                  reads_more_than_results) {
      using cursor = typename in_line::template cursor<dense_code::packs, Statement, path_of_warps()>;
      if (launch.writes_as_warps)
        return detail::run_rows_as_a_warp<cursor, Path.is_plain>(last, launch, this->item, this->held);
    }
#endif
    const auto write = [&](const auto& values, const auto& at) { last.statement.write(at, values); };
    const auto nothing = [] {};
    walk(last, write, nothing, [&](packs_of<offset, Statement>& packs) {
      if constexpr (!has_vector_loops) {
        this->template walk_packs<1>(packs, write, nothing);
      } else {
        detail::with_wide_vectors([&] { this->template walk_packs<1>(packs, write, nothing); });
      }
    });
  }

 private:
  static constexpr int lanes = Across ? 1 : Width;  // elements of a line in an item
  static constexpr bool may_go_back = OnDevice && !is_specialised;
  static constexpr bool has_planes = OnDevice && Across;  // as the windows of a volume do

  /// The lanes of rows that warps write are far apart, and the plan has seen that their results are held.
  static FANCY_HD constexpr path_kind path_of_warps() {
    path_kind path = Path;
    path.takes_stored_results = path.takes_vectors = false;
    return path;
  }

  template <class Reducer, class Totals, class Values>
  static FANCY_HD void absorb_pack(const Reducer& reducer, Totals& totals, const Values& values,
                                   lane_mask active) {
    if constexpr (Across) {
      // A lane with no row may reduce zeros, unless the operation is the caller's.
      detail::absorb_each(reducer, totals, values, std::is_empty_v<Reducer> ? all_lanes<Width> : active);
    } else {
      detail::absorb_all(reducer, totals[0], values, active);
    }
  }

  /// Calls `use_packs` for this thread's packs in each line, `use(values, cursor)` for its other elements,
  /// and `tidy()` between some lines. A share's items go round its walkers, from line to line.
  template <class Tree, class Use, class Tidy, class UsePacks>
  FANCY_HD void walk(const pass<offset, Tree>& over, const Use& use, const Tidy& tidy,
                     const UsePacks& use_packs)
    requires(!Path.is_plain)
  {
    const auto& tables = over.walk;
    this->as_members([&](unsigned member, unsigned thread) {
      const unsigned share = this->share_of(member, tables.walker_bits);
      const unsigned walker = member & (tables.walkers() - 1);
      const offset first_item = tables.first_item(share);
      offset first_line = tables.first_line(share);
      int lines = count_from(first_line, tables.lines, tables.most_lines(share));
      if (may_go_back && !has_planes) first_line += (lines - 1) * tables.back_lines;
      parked_place parked = {};
      if constexpr (in_line::parks_rows)
        parked = detail::first_parked_place(this->shared + launch.first_parked_byte, thread);
      offset line[leaves_of<Tree>];
      tables.place(line, launch.rows, this->item);
      offset in_plane = tables.template move_to_line<has_planes>(line, first_line);
      auto item = static_cast<int>(walker);
      auto lead = static_cast<unsigned>(lead_ + first_line * tables.lead_step);
      if (OnDevice && !Across && !is_stage<Tree> && tables.follows_target)
        lead = static_cast<unsigned>(line[0]) + launch.target_lead;
      bool starts_row = share == 0;
      FANCY_ROW_LOOP
      for (; lines > 0; --lines) {
        const unsigned head = OnDevice && !Across && tables.follows_lead ? (0 - lead) % Width : 0;
        const offset packs = (tables.columns - head) / lanes;
        const int items = count_from(first_item, packs, tables.share_items);
        if constexpr (OnDevice && !Across && !indexed<Tree> && leaves_of<Tree> <= most_asking_leaves &&
                      !is_specialised) {
          if (tables.asked_leaves != 0 && items > 0)
            this->ask_for_line(over, line, first_item * Width, head + (first_item + items) * Width, walker);
        }
        offset offsets[leaves_of<Tree>] = {};
        const bool has_packs = this->resolve(over, line, offsets);
        // Where the walkers share the items evenly, a specialised kernel knows how many each has.
        const bool is_even =
            is_specialised && !tables.follows_lead && items > 0 && (items & (tables.walkers() - 1)) == 0;
        if (has_packs && (is_even || item < items)) {
          tables.advance(offsets, 1, line);
          const int trips = ((items - (is_even ? 0 : item) - 1) >> tables.walker_bits) + 1;
          const int start = may_go_back ? item + (trips - 1) * tables.back_items : item;
          tables.move(offsets, 0, head + (first_item + start) * item_columns(tables));
          packs_of<offset, Tree> own{over, offsets, parked, trips, starts_row && item == 0};
          use_packs(own);
        }
        if constexpr (!Across) {
          const offset packed = has_packs ? packs * Width : 0;
          if (packed < tables.columns && first_item == 0)
            this->walk_singles(over, line, walker, tables.walkers(), head, packed, starts_row && packed == 0,
                               use);
        }
        if (lines == 1) break;
        if (has_packs && items > 0) item = (item - items) & static_cast<int>(tables.walkers() - 1);
        starts_row = false;
        if (((lines - 1) & tables.untidy_lines) == 0) tidy();
        tables.template move_to_next_line<has_planes>(line, in_plane);
        lead += tables.lead_step;
        if (may_go_back && !has_planes && tables.back_lines != 0) {
          tables.move(line, 1, 0 - offset{2});
          lead -= 2 * tables.lead_step;
        }
      }
      if (!runs_as_one_member) tidy();
    });
  }

  /// The same for one whole line. A statement's one element goes singly. Where there are indices, a line that
  /// misses one, or that makes no plain packs, goes by short ones.
  template <class Tree, class Use, class Tidy, class UsePacks>
  FANCY_HD void walk(const pass<offset, Tree>& over, const Use& use, const Tidy& tidy,
                     const UsePacks& use_packs)
    requires(Path.is_plain && !Across)
  {
    const auto& tables = over.walk;
    this->as_members([&](unsigned member, unsigned thread) {
      offset line[leaves_of<Tree>];
      tables.place(line, launch.rows, this->item);
      offset offsets[leaves_of<Tree>] = {};
      constexpr bool has_singles = !is_stage<Tree> || Path.takes_singles;
      if ((!has_singles || tables.has_plain_packs) && this->resolve(over, line, offsets)) {
        const int trips = (tables.columns / Width + this->size() - 1 - member) >> this->layout.member_bits;
        if (trips == 0 && !Path.takes_loose_leaves) return;
        tables.advance(offsets, 1, line);
        tables.move(offsets, 0, member * item_columns(tables));
        if (trips > 0) {
          parked_place parked = detail::first_parked_place(this->shared + launch.first_parked_byte, thread);
          packs_of<offset, Tree> own{over, offsets, parked, trips, member == 0};
          use_packs(own);
        }
        if constexpr (Path.takes_loose_leaves)
          this->walk_left_over(over, offsets, member + (trips << this->layout.member_bits), this->size(),
                               use);
      } else if constexpr (indexed<Tree>) {
        this->walk_short_packs(over, line, member, this->size(), use);
      } else if constexpr (has_singles) {
        this->walk_singles(over, line, member, this->size(), 0, 0, true, use);
      }
      tidy();
    });
  }

  /// And for a thread that has its rows to itself.
  template <class Tree, class Use, class Tidy, class UsePacks>
  FANCY_HD void walk(const pass<offset, Tree>& over, const Use& /*use*/, const Tidy& /*tidy*/,
                     const UsePacks& use_packs)
    requires is_alone
  {
    const auto& tables = over.walk;
    offset line[leaves_of<Tree>];
    tables.place(line, launch.rows, this->item);
    parked_place nowhere = {};
    FANCY_NO_UNROLL
    for (offset done = 0, in_plane = 0; done < tables.lines; ++done) {
      offset offsets[leaves_of<Tree>] = {};
      tables.advance(offsets, 1, line);
      packs_of<offset, Tree> own{over, offsets, nowhere, static_cast<int>(tables.columns), done == 0};
      use_packs(own);
      tables.template move_to_next_line<has_planes>(line, in_plane);
    }
  }

  static FANCY_HD unsigned item_columns(const pass_extents<offset>& tables) {
    return Path.takes_loose_leaves ? tables.item_columns : lanes;
  }

  /// At most `most`, and negative if `first` is beyond the end.
  static FANCY_HD int count_from(offset first, offset end, unsigned most) {
    return static_cast<int>(detail::min_of<std::make_signed_t<offset>>(
        static_cast<std::make_signed_t<offset>>(end - first), most));
  }

  bool has_short_pack_ = false;
  unsigned lead_ = 0;  // the anchor's offset, at the start of the row, from an aligned one
};

}  // namespace fancy::detail
