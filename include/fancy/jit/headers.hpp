// The device layer's headers, as text inside the program. The assembler reads them from where the compiler
// found this file. A path cannot go on from a file's name, but it can from the folder that is named after
// this one.
#pragma once

#include <string_view>
#include <vector>

// A build that rewrites __FILE__, as -ffile-prefix-map does, sets this to the folder that holds core.hpp.
#if !defined(FANCY_HEADER_FOLDER)
#define FANCY_HEADER_FOLDER __FILE__ ".nvrtc/../.."
#endif

#if !defined(__CUDA_ARCH__)
// Names and contents in turn, each ending in a zero, and an empty name at the end.
asm(".ifndef fancy_embedded_headers\n"
    ".macro fancy_embed_one folder, name\n"
    ".asciz \"fancy/\\folder/\\name\\().hpp\"\n"
    ".incbin \"" FANCY_HEADER_FOLDER
    "/\\folder/\\name\\().hpp\"\n"
    ".byte 0\n"
    ".endm\n"
    ".macro fancy_embed folder, names:vararg\n"
    ".irp name, \\names\n"
    "fancy_embed_one \\folder, \\name\n"
    ".endr\n"
    ".endm\n"
    ".pushsection .rodata.fancy_embedded_headers, \"aG\", %progbits, fancy_embedded_headers, comdat\n"
    ".weak fancy_embedded_headers\n"
    ".hidden fancy_embedded_headers\n"
    "fancy_embedded_headers:\n"
    "fancy_embed jit/headers.hpp.nvrtc, elements, kernel\n"
    "fancy_embed base, arithmetic, atomic, ceil_div, complex_arithmetic, complex_functions, config\n"
    "fancy_embed base, cpu_features, cpu_forms, divider, element, fault, half_pairs, host_exp, invoke\n"
    "fancy_embed base, native_atomic, nvrtc_standard, pack, shared_divisor, specialised, standard, "
    "subnormals\n"
    "fancy_embed base, spliced_store, target_atomic, tuple, update_rule, warp, warp_merge\n"
    "fancy_embed node, address, any_integer, bind, border, bordered, copy_source, cursor, factored, fetch\n"
    "fancy_embed node, formula_functions, functions, guard, leaves, mapped, math_functions\n"
    "fancy_embed node, ordering, parked_formula, part_reader, places, policy, position_functions\n"
    "fancy_embed node, position_masks, prefetch, produced, subtrees\n"
    "fancy_embed node, protocol, reduced, resolve, searched, segment_of, sliding, statement, twins, zip\n"
    "fancy_embed kernel, absorb, absorb_run, block_walk, column_states, column_sweep, dense_runner\n"
    "fancy_embed kernel, general_runner, grid, line_packs, line_reduction, line_tile, lines\n"
    "fancy_embed kernel, look_back, looped, mask_words, ordered_writes, pack_kernel, parking, pass\n"
    "fancy_embed kernel, pass_cursor, reducers, reduction_kernel, scan_kernel, scan_reducers\n"
    "fancy_embed kernel, segment_cuts, segment_kernel, segment_offsets, segment_reduction\n"
    "fancy_embed kernel, sort_network, sorted_lines, team, thread_block, tile_network, tile_sort, walk\n"
    "fancy_embed kernel, interior, long_sort, read_ahead, sheet_kernel, sheet_runner, sheets, spread\n"
    "fancy_embed kernel, bulk_copy, digests, exponentials, line_fetcher, pair_kernel, stage_rows, warp_rows\n"
    "fancy_embed strategy, bins, flat, spans, stacked, staged, tile\n"
    ".byte 0\n"
    ".popsection\n"
    ".endif");
#endif

extern "C" [[gnu::visibility("hidden")]] const char fancy_embedded_headers[];

namespace fancy::detail {

struct embedded_headers {
  std::vector<const char*> names, contents;
  std::string_view bytes;

  embedded_headers() {
    const char* next = fancy_embedded_headers;
    while (*next != 0) {
      for (auto* list : {&names, &contents}) {
        list->push_back(next);
        next += std::string_view(next).size() + 1;
      }
    }
    bytes = {fancy_embedded_headers, next};
  }
};

}  // namespace fancy::detail
