#pragma once

// What the CPU's kernels take, in nanoseconds on one thread with their data in the nearest cache.
// They were fitted together to the measured times of whole plans, so none is exact on its own.

namespace rabbet::planner::rate {

// One of many reads in flight, by where its data lies.
inline constexpr double near_access = 0.23;
inline constexpr double shared_access = 0.81;
inline constexpr double memory_access = 2.4;
inline constexpr double shared_cache_share = 0.7;  ///< That a table keeps, as inputs stream by.

// Threads.
inline constexpr double rows_per_thread = 13000;  ///< Below this, another costs what it gains.
inline constexpr double phase = 2400;             ///< Starting any one step.

// For each row and key column.
inline constexpr double scan_number = 0.39;
inline constexpr double scan_text = 3;
inline constexpr double pack_number = 0.46;
inline constexpr double pack_text = 3;
inline constexpr double order_number = 0.92;
inline constexpr double order_text = 8.8;
inline constexpr double order_in_place = 0.61;  ///< As a multiple, for the build side of a merge.
inline constexpr double order_code = 1;

// For each probe row.
inline constexpr double hash_find = 1;
inline constexpr double wide_find = 0.52;
inline constexpr double array_find = 0.54;
inline constexpr double bitmap_find = 0.58;
inline constexpr double direct_access = 0.67;  ///< As a multiple of a hash table's.
inline constexpr double confirm = 12;
inline constexpr double merge_find = 2.2;
inline constexpr double merge_halving = 0.52;
inline constexpr double merge_confirm = 2.3;
inline constexpr double bloom_test = 0.8;
inline constexpr double bloom_pass = 1;
inline constexpr double bloom_add = 2;
inline constexpr double tree_level = 1;

// Building.
inline constexpr double clear_byte = 0.064;
inline constexpr double hash_insert = 8.2;
inline constexpr double array_insert = 4.6;
inline constexpr double wide_insert = 0.49;
inline constexpr double insert_access = 0.09;  ///< As a multiple of a probe's.
inline constexpr double insert_repeat = 4.7;
inline constexpr double find_repeat = 1.2;  ///< Beyond a probe's, for a row that is not inserted.
inline constexpr double inserts_per_key = 1.9;  ///< Where keys repeat.
inline constexpr double bitmap_insert = 0.11;
inline constexpr double bitmap_access = 0.62;  ///< As a multiple of a probe's.
inline constexpr double bitmap_wait =
    0.36;  ///< For the last write, where that was to the same word.
inline constexpr double renumber = 0.5;
inline constexpr double renumber_access = 3;
inline constexpr double group_row = 15;
inline constexpr double group_key = 0.25;
inline constexpr double group_in_order = 0.58;  ///< As a multiple of rows in no order.
inline constexpr double run_head = 0.8;
inline constexpr double deal_out = 14;
inline constexpr double merge_key = 5;
inline constexpr double unseen_repeats =
    0.058;  ///< The chance that keys repeat, if no sample does.

// From matches to results.
inline constexpr double decide_row = 0.061;  ///< For each left row of a join that makes no pairs.
inline constexpr double count_hit = 0.027;   ///< For each probe row of any other plan.
inline constexpr double mark_probe_row = 1.2;
inline constexpr double mark_build_row = 1.2;
inline constexpr double first_build_mark = 5.1;
inline constexpr double compact = 1.7;
inline constexpr double mark = 2.3;
inline constexpr double first_mark = 8.2;
inline constexpr double mark_access = 0.2;
inline constexpr double read_mark = 2.5;
inline constexpr double stretch = 1.4;
inline constexpr double stretch_access = 0.65;
inline constexpr double splice = 0.042;
inline constexpr double expand = 2.3;
inline constexpr double copy_value = 0.15;
inline constexpr double write_byte = 0.021;
inline constexpr double read_byte = 0.022;
inline constexpr double gather_access = 0.98;
inline constexpr double missing_value = 0.66;
inline constexpr double every_key_marked = 0.24;  ///< The chance, if the samples suggest it.
inline constexpr double unseen_partners = 0.05;   ///< The same, whatever they suggest.
inline constexpr double test_pair = 6;
inline constexpr double list_row = 4;
inline constexpr double row_from_part = 9.9;

}  // namespace rabbet::planner::rate
