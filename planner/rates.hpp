#pragma once

// What the CPU's kernels take, in nanoseconds on one thread with their data in the nearest cache.
// They were fitted together to the measured times of whole plans, so none is exact on its own.

namespace rabbet::planner::rate {

// One of many reads in flight, by where its data lies.
inline constexpr double near_access = 0.22;
inline constexpr double shared_access = 0.68;
inline constexpr double memory_access = 2.4;
inline constexpr double shared_cache_share = 0.7;  ///< That a table keeps, as inputs stream by.

// Threads.
inline constexpr double rows_per_thread = 16000;  ///< Below this, another costs what it gains.
inline constexpr double phase = 2000;             ///< Starting any one step.
inline constexpr double prepass = 11000;          ///< Planning it.

// For each row and key column.
inline constexpr double fetch_key = 0.16;
inline constexpr double cached_keys = 1500000;  ///< With so many, half need fetching.
inline constexpr double scan_number = 0.13;
inline constexpr double scan_text = 3.3;
inline constexpr double pack_number = 0.37;
inline constexpr double pack_text = 3.3;
inline constexpr double order_number = 0.95;
inline constexpr double order_text = 8.3;
inline constexpr double order_in_place = 0.54;  ///< As a multiple, for the build side of a merge.
inline constexpr double order_code = 1.4;

// For each probe row.
inline constexpr double hash_find = 1.1;
inline constexpr double wide_find = 0.27;
inline constexpr double array_find = 0.42;
inline constexpr double bitmap_find = 0.6;
inline constexpr double direct_access = 0.49;  ///< As a multiple of a hash table's.
inline constexpr double confirm = 12;
inline constexpr double merge_find = 1.5;
inline constexpr double merge_step = 0.57;  ///< Where the key is not that of the row before.
inline constexpr double merge_halving = 0.46;
inline constexpr double merge_confirm = 2.1;
inline constexpr double bloom_test = 0.8;
inline constexpr double bloom_pass = 1;
inline constexpr double bloom_add = 2;
inline constexpr double tree_level = 1;

// Building.
inline constexpr double clear_byte = 0.011;
inline constexpr double clear_entry_byte = 0.071;  ///< Of a direct table.
inline constexpr double hash_insert = 7.7;
inline constexpr double array_insert = 4.6;
inline constexpr double array_insert_in_order = 3;
inline constexpr double wide_insert = 0.44;
inline constexpr double insert_access = 0.25;  ///< As a multiple of a probe's.
inline constexpr double insert_repeat = 1.1;
inline constexpr double insert_run = 7.3;   ///< A repeat among neighbours.
inline constexpr double find_repeat = 1.3;  ///< Beyond a probe's, for a row that is not inserted.
inline constexpr double inserts_per_key = 2.6;  ///< Where keys repeat.
inline constexpr double bitmap_insert = 0.3;
inline constexpr double bitmap_access = 0.91;   ///< As a multiple of a probe's.
inline constexpr double bitmap_wait = 0.46;     ///< For the last write to the same word.
inline constexpr double crowded_bitmap = 5400;  ///< In so many bytes, half the writes wait.
inline constexpr double renumber = 0.59;
inline constexpr double renumber_access = 2.7;
inline constexpr double group_row = 5.6;
inline constexpr double group_key = 0.22;
inline constexpr double group_in_order = 1.1;  ///< As a multiple of rows in no order.
inline constexpr double run_head = 0.66;
inline constexpr double deal_out = 12;
inline constexpr double merge_key = 5;
/// The chance that all rows are grouped, where repeats seem at their limit; and where none is seen.
inline constexpr double near_rare_limit = 0.6;
inline constexpr double unseen_grouping = 0.015;
inline constexpr double unseen_repeats = 0.039;  ///< That any key repeats, where none is seen.

// From matches to results.
inline constexpr double decide_row = 0.035;  ///< For each left row of a join that makes no pairs.
inline constexpr double count_hit = 0.077;   ///< For each probe row of any other plan.
inline constexpr double mark_probe_row = 0.34;
inline constexpr double mark_build_row = 0.75;
inline constexpr double first_build_mark = 2.9;
inline constexpr double compact = 0.95;
inline constexpr double mark = 0.94;
inline constexpr double first_mark = 2.6;
inline constexpr double first_counted_mark = 12;
inline constexpr double mark_access = 0.2;
inline constexpr double read_mark = 0.55;
inline constexpr double read_run_mark = 1.7;
inline constexpr double fill_mark = 0.074;
inline constexpr double stretch = 4.2;
inline constexpr double stretch_access = 2.5;
inline constexpr double splice = 0.083;
inline constexpr double splice_pair = 0.71;
inline constexpr double splice_hit = 8;
inline constexpr double expand = 0.67;
inline constexpr double copy_value = 0.15;
inline constexpr double write_byte = 0.028;
inline constexpr double read_byte = 0.011;
inline constexpr double gather_access = 1.2;
inline constexpr double missing_value = 0.74;
inline constexpr double every_key_marked = 0.29;  ///< The chance, if the samples suggest it.
inline constexpr double test_pair = 6;
inline constexpr double list_row = 4;
inline constexpr double row_from_part = 7.3;

}  // namespace rabbet::planner::rate
