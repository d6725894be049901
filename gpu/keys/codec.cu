#include "gpu/keys/codec.cuh"
#include "gpu/keys/profile.cuh"
#include "gpu/reduce.cuh"

namespace rabbet::gpu {
namespace {

/// Adds one column to each row's code.
struct EncodeColumn {
  Reader reader;
  KeyLayout::Form form;
  bool nulls_equal;
  bool is_first;  ///< The output holds nothing yet.
  std::uint64_t start;
  std::uint64_t* codes;
  std::uint8_t* rejected;
  int digits = 0;
  PackedField fields[most_words] = {};

  RABBET_DEVICE void operator()(std::size_t row) const {
    const Value value = reader.read(row);
    std::uint64_t code = is_first ? start : codes[row];
    bool accepted = value.status == exact || (nulls_equal && value.status == null_value);
    if (form == KeyLayout::Form::plain) {
      code = static_cast<std::uint64_t>(value.words[0]);
      accepted = value.status == exact;  // The build side has no NULL to match.
    } else if (form == KeyLayout::Form::packed) {
      accepted &= pack(value, code);
    } else {
      code = hash_value(code, reader.domain, value);
    }
    codes[row] = code;
    if (is_first || !accepted) rejected[row] = accepted ? 0 : 1;
  }

  RABBET_DEVICE bool pack(Value value, std::uint64_t& code) const {
    if (reader.domain.kind == Domain::Kind::text) {
      // A longer text is rejected for its length.
      const ShortText bytes = value.text.size <= 16 ? load_short_text(value.text) : ShortText{};
      value.words[0] = static_cast<Word>(value.text.size);
      value.words[1] = static_cast<Word>(bytes.low);
      value.words[2] = static_cast<Word>(bytes.high);
    }
    bool accepted = true;
    RABBET_UNROLL
    for (int d = 0; d < most_words; ++d) {
      if (d < digits) accepted &= fields[d].pack(value.words[d], value.status, code);
    }
    return accepted;
  }
};

bool is_own_codes(const DeviceColumn& column, Domain domain) {
  const ColumnView& view = column.view;
  return view.storage == Storage::signed_integer && view.width >= 4 && view.domain == domain &&
         view.chunk_count == 1 && view.code_width == 0 && view.value_rows == nullptr &&
         !column.may_have_nulls;
}

std::size_t confirm_column(const Context& context, Reader probe, ColumnView build,
                           const Buffer<RowId>& list) {
  RowId* partners = list.data();
  return count_if(context, list.size(), [=] RABBET_DEVICE(std::size_t row) {
    const RowId partner = partners[row];
    if (partner == no_row || compare(build.domain, probe.read(row), build.read(partner)) == 0)
      return false;
    partners[row] = no_row;
    return true;
  });
}

}  // namespace

KeyCodec::KeyCodec(const Context& context, const KeyColumns& keys, bool nulls_equal, bool need_span)
    : KeyCodecBase(keys.domains(), nulls_equal) {
  const bool null_is_a_key = nulls_equal && !keys.columns.empty() && keys.columns[0].may_have_nulls;
  if (need_span || !is_plain(domains_, null_is_a_key))
    layout_ = measure_layout(context, keys, nulls_equal);
}

Codes KeyCodec::encode(const Context& context, const KeyColumns& keys, bool rejects_nulls) const {
  if (layout_.form == KeyLayout::Form::plain && is_own_codes(keys.columns[0], domains_[0])) {
    const ColumnView& column = keys.columns[0].view;
    const BuffersView& array = column.only.values;
    return {{keys.rows, static_cast<const char*>(array.values) + array.offset * column.width,
             column.width == 4},
            keys.columns[0].owners};
  }
  if (domains_.empty()) {
    const auto zeros = make_filled<std::uint32_t>(context.working, keys.rows, 0);
    return {{keys.rows, zeros.data(), true}, {zeros.owner()}};
  }
  const auto codes = make<std::uint64_t>(context.working, keys.rows);
  const auto rejected = make<std::uint8_t>(context.working, keys.rows);
  for (std::size_t c = 0; c < domains_.size(); ++c) {
    EncodeColumn encode{Reader(keys.columns[c].view, domains_[c]),
                        layout_.form,
                        nulls_equal_ && !rejects_nulls,
                        c == 0,
                        first_code(),
                        codes.data(),
                        rejected.data()};
    if (layout_.form == KeyLayout::Form::packed) {
      for (const auto& digit : layout_.columns[c].digits)
        encode.fields[encode.digits++] = digit.field;
    }
    for_each(keys.rows, encode);
  }
  return {{keys.rows, codes.data(), false, rejected.data()}, {codes.owner(), rejected.owner()}};
}

std::size_t confirm_partners(const Context& context, const KeyColumns& probe,
                             const KeyColumns& build, const Buffer<RowId>& partners) {
  std::size_t refuted = 0;
  for (std::size_t c = 0; c < build.columns.size(); ++c) {
    const ColumnView& original = build.columns[c].view;
    refuted +=
        confirm_column(context, Reader(probe.columns[c].view, original.domain), original, partners);
  }
  return refuted;
}

}  // namespace rabbet::gpu
