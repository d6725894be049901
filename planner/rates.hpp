#pragma once

// What the CPU's kernels take, in nanoseconds on one thread with their data in the nearest cache.
// They were fitted together to the measured times of whole plans, so none is exact on its own.

namespace rabbet::planner::rate {

// One of many reads in flight, by where its data lies.
inline constexpr double near_access = 0.55;
inline constexpr double shared_access = 0.54;
inline constexpr double memory_access = 2.4;
inline constexpr double shared_cache_share = 0.7;  ///< That a table keeps, as inputs stream by.

// Threads.
inline constexpr double rows_per_thread = 14000;  ///< Below this, another costs what it gains.
inline constexpr double phase = 4300;             ///< Starting any one step.

// For each row and key column.
inline constexpr double scan_number = 0.46;
inline constexpr double scan_text = 3.4;
inline constexpr double pack_number = 0.57;
inline constexpr double pack_text = 4.3;
inline constexpr double order_number = 0.95;
inline constexpr double order_text = 9.5;
inline constexpr double order_code = 1.2;

// For each probe row.
inline constexpr double hash_find = 1.3;
inline constexpr double wide_find = 0.67;
inline constexpr double array_find = 0.61;
inline constexpr double bitmap_find = 0.72;
inline constexpr double direct_access = 0.86;  ///< As a multiple of a hash table's.
inline constexpr double confirm = 12;
inline constexpr double merge_find = 2.1;
inline constexpr double merge_halving = 0.56;
inline constexpr double merge_confirm = 10;
inline constexpr double bloom_test = 0.8;
inline constexpr double bloom_pass = 1;
inline constexpr double bloom_add = 2;
inline constexpr double tree_level = 1;

// Building.
inline constexpr double clear_byte = 0.068;
inline constexpr double hash_insert = 11;
inline constexpr double array_insert = 3.3;
inline constexpr double wide_insert = 1.6;
inline constexpr double insert_access = 0.2;  ///< As a multiple of a probe's.
inline constexpr double insert_repeat = 1.6;
inline constexpr double find_repeat = 0.4;  ///< Beyond a probe's, for a row that is not inserted.
inline constexpr double inserts_per_key = 2.2;  ///< Where keys repeat.
inline constexpr double bitmap_insert = 0.24;
inline constexpr double bitmap_access = 0.43;  ///< As a multiple of a probe's.
inline constexpr double bitmap_wait =
    0.5;  ///< For the last write, where that was to the same word.
inline constexpr double renumber = 3.7;
inline constexpr double renumber_access = 1.6;
inline constexpr double group_row = 11;
inline constexpr double group_key = 1.1;
inline constexpr double group_in_order = 1;  ///< As a multiple of rows in no order.
inline constexpr double run_head = 2;
inline constexpr double deal_out = 20;
inline constexpr double merge_key = 3.2;
inline constexpr double unseen_repeats =
    0.097;  ///< The chance that keys repeat, if no sample does.

// From matches to results.
inline constexpr double decide_row = 0.2;  ///< For each left row of a join that makes no pairs.
inline constexpr double count_hit = 0.1;  ///< For each probe row of any other plan.
inline constexpr double mark_build_row = 1;
inline constexpr double first_build_mark = 4;
inline constexpr double compact = 1.1;
inline constexpr double mark = 0.38;
inline constexpr double first_mark = 5.7;
inline constexpr double mark_access = 1;
inline constexpr double read_mark = 2.7;
inline constexpr double stretch = 4.4;
inline constexpr double stretch_access = 1.8;
inline constexpr double splice = 1;
inline constexpr double expand = 0.43;
inline constexpr double copy_value = 0.15;
inline constexpr double write_byte = 0.033;
inline constexpr double read_byte = 0.06;
inline constexpr double gather_access = 0.6;
inline constexpr double missing_value = 0.91;
inline constexpr double every_key_marked = 0.45;  ///< The chance, if the samples suggest it.
inline constexpr double test_pair = 6;
inline constexpr double list_row = 4;

}  // namespace rabbet::planner::rate
