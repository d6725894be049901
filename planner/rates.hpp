#pragma once

// What the CPU's kernels take, in nanoseconds on one thread with their data in the nearest cache.
// They were fitted together to the measured times of whole plans, so none is exact on its own.

namespace rabbet::planner::rate {

// One of many reads in flight, by where its data lies.
inline constexpr double near_access = 0.24;
inline constexpr double shared_access = 0.77;
inline constexpr double memory_access = 2.4;
inline constexpr double shared_cache_share = 0.7;  ///< That a table keeps, as inputs stream by.

// Threads.
inline constexpr double rows_per_thread = 16000;  ///< Below this, another costs what it gains.
inline constexpr double phase = 2800;             ///< Starting any one step.
inline constexpr double prepass = 15000;          ///< Planning it.

// For each row and key column.
inline constexpr double fetch_key = 0.1;
inline constexpr double cached_keys = 1.4e+06;  ///< With so many, half need fetching.
inline constexpr double scan_number = 0.23;
inline constexpr double scan_text = 3.7;
inline constexpr double pack_number = 0.37;
inline constexpr double pack_text = 3;
inline constexpr double order_number = 0.89;
inline constexpr double order_text = 8.1;
inline constexpr double order_in_place = 0.58;  ///< As a multiple, for the build side of a merge.
inline constexpr double order_code = 1.5;

// For each probe row.
inline constexpr double hash_find = 1;
inline constexpr double wide_find = 0.43;
inline constexpr double array_find = 0.37;
inline constexpr double bitmap_find = 0.57;
inline constexpr double direct_access = 0.54;  ///< As a multiple of a hash table's.
inline constexpr double confirm = 12;
inline constexpr double merge_find = 1.6;
inline constexpr double merge_step = 0.77;  ///< Where the key is not that of the row before.
inline constexpr double merge_halving = 0.47;
inline constexpr double merge_confirm = 2.2;
inline constexpr double bloom_test = 0.8;
inline constexpr double bloom_pass = 1;
inline constexpr double bloom_add = 2;
inline constexpr double tree_level = 1;

// Building.
inline constexpr double clear_byte = 0.019;
inline constexpr double clear_entry_byte = 0.071;  ///< Of a direct table.
inline constexpr double hash_insert = 7.7;
inline constexpr double array_insert = 4.3;
inline constexpr double array_insert_in_order = 3.2;
inline constexpr double wide_insert = 0.44;
inline constexpr double insert_access = 0.12;  ///< As a multiple of a probe's.
inline constexpr double insert_repeat = 2.4;
inline constexpr double insert_run = 7.4;   ///< A repeat among neighbours.
inline constexpr double find_repeat = 1.2;  ///< Beyond a probe's, for a row that is not inserted.
inline constexpr double inserts_per_key = 2.1;  ///< Where keys repeat.
inline constexpr double bitmap_insert = 0.22;
inline constexpr double bitmap_access = 0.8;  ///< As a multiple of a probe's.
inline constexpr double bitmap_wait =
    0.47;  ///< For the last write, where that was to the same word.
inline constexpr double crowded_bitmap = 2300;  ///< In so many bytes, half the writes wait.
inline constexpr double renumber = 0.56;
inline constexpr double renumber_access = 2.9;
inline constexpr double group_row = 6.2;
inline constexpr double group_key = 0.23;
inline constexpr double group_in_order = 0.71;  ///< As a multiple of rows in no order.
inline constexpr double run_head = 0.7;
inline constexpr double deal_out = 13;
inline constexpr double merge_key = 7.2;
/// The chance that all rows are grouped, where repeats seem at their limit; and where none is seen.
inline constexpr double near_rare_limit = 0.6;
inline constexpr double unseen_grouping = 0.04;
inline constexpr double unseen_repeats =
    0.035;  ///< The chance that keys repeat, if no sample does.

// From matches to results.
inline constexpr double decide_row = 0.044;  ///< For each left row of a join that makes no pairs.
inline constexpr double count_hit = 0.06;    ///< For each probe row of any other plan.
inline constexpr double mark_probe_row = 0.5;
inline constexpr double mark_build_row = 1;
inline constexpr double first_build_mark = 4;
inline constexpr double compact = 1.3;
inline constexpr double mark = 1.3;
inline constexpr double first_mark = 7.3;
inline constexpr double first_counted_mark = 7;
inline constexpr double mark_access = 0.19;
inline constexpr double read_mark = 2;
inline constexpr double stretch = 3.1;
inline constexpr double stretch_access = 1.8;
inline constexpr double splice = 0.047;
inline constexpr double splice_pair = 0.3;
inline constexpr double splice_hit = 8;
inline constexpr double expand = 0.76;
inline constexpr double copy_value = 0.16;
inline constexpr double write_byte = 0.024;
inline constexpr double read_byte = 0.015;
inline constexpr double gather_access = 1.1;
inline constexpr double missing_value = 0.59;
inline constexpr double every_key_marked = 0.29;  ///< The chance, if the samples suggest it.
inline constexpr double test_pair = 6;
inline constexpr double list_row = 4;
inline constexpr double row_from_part = 7.6;

}  // namespace rabbet::planner::rate
