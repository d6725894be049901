#include "core/domain.hpp"

#include <algorithm>

#include "core/types.hpp"

namespace rabbet {

Domain domain_of(const Type& type) {
  const Type& values = value_type(type);
  if (values.id == TypeId::null) return {};
  if (values.id == TypeId::uint64) return {.kind = Domain::Kind::unsigned64};
  if (is_floating(values)) return {.kind = Domain::Kind::real};
  if (is_text(values) || is_binary(values)) return {.kind = Domain::Kind::text, .words = 0};

  Domain domain{.kind = Domain::Kind::integer,
                .words = std::max(1, values.width / 8),
                .exponent = -values.scale};
  if (values.tick_ns > 0) {
    std::int64_t tick = values.tick_ns;
    for (; tick % 10 == 0; tick /= 10) ++domain.exponent;
    domain.multiplier = static_cast<int>(tick);
  }
  return domain;
}

}  // namespace rabbet
