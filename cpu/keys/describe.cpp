#include "cpu/keys/describe.hpp"

#include <algorithm>
#include <charconv>
#include <ctime>

#include "core/text.hpp"
#include "core/types.hpp"
#include "cpu/keys/reader.hpp"
#include "kernels/big_integer.hpp"

namespace rabbet::cpu {
namespace {

std::string describe_text(Text text, bool binary) {
  constexpr std::size_t most = 80;
  std::size_t size = std::min(text.size, most);
  while (!binary && size > 0 && size < text.size && (text.data[size] & 0xC0) == 0x80) --size;
  std::string shown;
  for (const unsigned char byte : std::string_view(text.data, size)) {
    if (byte >= ' ' && (byte < 0x7F || !binary)) {
      shown += static_cast<char>(byte);
    } else {
      shown += {'\\', 'x', "0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
    }
  }
  return quote(shown) + (size < text.size ? "..." : "");
}

std::string describe_real(double value) {
  char digits[32];
  return {digits, std::to_chars(digits, std::end(digits), value).ptr};
}

std::string describe_decimal(BigInteger value, int scale) {
  const bool negative = value.negative();
  if (negative) {
    for (std::uint64_t& limb : value.limbs) limb = ~limb;
    value.add(1, 0);
  }
  std::string text(static_cast<std::size_t>(std::max(-scale, 0)), '0');
  for (int place = 0; place <= std::max(scale, 0) || !value.fits(1) || value.limbs[0] != 0;
       ++place) {
    if (place == scale && scale > 0) text += '.';
    text += static_cast<char>('0' + value.divide(10));
  }
  if (negative) text += '-';
  return {text.rbegin(), text.rend()};
}

std::string describe_instant(Word ticks, const Type& type) {
  constexpr std::uint64_t second = 1'000'000'000;
  BigInteger seconds = BigInteger::of(Int128{ticks} * type.tick_ns);
  const std::uint64_t fraction = seconds.divide(second);
  const auto time = static_cast<std::time_t>(seconds.limbs[0]);
  std::tm parts{};
  if (gmtime_r(&time, &parts) == nullptr) return std::to_string(ticks);
  const char* format = type.id == TypeId::date ? "%F" : type.id == TypeId::time ? "%T" : "%F %T";
  char digits[64];
  std::string text(digits, std::strftime(digits, sizeof digits, format, &parts));
  if (fraction != 0) text += '.' + std::to_string(second + fraction).substr(1);
  return type.zone.empty() ? text : text + " UTC";
}

}  // namespace

std::string describe_value(const Column& column, RowId row) {
  const Type& type = value_type(*column.type);
  const ColumnReader reader(column);
  const Domain domain = reader.domain();
  Values values;
  reader.read(row, 1, values);
  if (values.status_at(0) == null_value) return "NULL";
  if (domain.kind == Domain::Kind::text) return describe_text(values.texts[0], is_binary(type));
  Word words[most_words] = {};
  for (int w = 0; w < domain.words; ++w) words[w] = values.words[w][0];
  if (domain.kind == Domain::Kind::real) return describe_real(word_real(words[0]));
  switch (type.id) {
    case TypeId::boolean: return words[0] != 0 ? "true" : "false";
    case TypeId::uint64: return std::to_string(static_cast<std::uint64_t>(words[0] ^ least_word));
    case TypeId::date:
    case TypeId::time:
    case TypeId::timestamp: return describe_instant(words[0], type);
    default: return describe_decimal(BigInteger::of(words, domain.words), type.scale);
  }
}

}  // namespace rabbet::cpu
