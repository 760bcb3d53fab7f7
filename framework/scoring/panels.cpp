#include "scoring/panels.hpp"

#include <ssvm/views.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "scoring/panels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ssvm::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<double, panel_width> tag;
constexpr std::size_t lanes = hn::MaxLanes(tag);
using Lanes = hn::Vec<decltype(tag)>;

/// So many columns of one panel's product. Sums over alternate entries cover the latency of a multiply-add.
template <std::size_t Columns>
HWY_INLINE void multiply_columns(const double* x, std::size_t entries, const double* weights, std::size_t stride,
                                 double* HWY_RESTRICT out) {
  constexpr std::size_t ways = Columns == 1 ? 4 : Columns <= 4 ? 2 : 1;
  for (std::size_t lane = 0; lane < panel_width; lane += lanes) {
    Lanes sums[ways][Columns];
    for (auto& way : sums) {
      for (Lanes& sum : way) sum = hn::Zero(tag);
    }
    const auto add = [&](std::size_t way, std::size_t k) HWY_ATTR {
      const Lanes values = hn::Load(tag, x + k * panel_width + lane);
      for (std::size_t c = 0; c < Columns; ++c)
        sums[way][c] = hn::MulAdd(values, hn::Set(tag, weights[k * stride + c]), sums[way][c]);
    };
    std::size_t k = 0;
    for (; k + ways <= entries; k += ways) {
      for (std::size_t way = 0; way < ways; ++way) add(way, k + way);
    }
    for (; k < entries; ++k) add(0, k);
    for (std::size_t c = 0; c < Columns; ++c) {
      for (std::size_t way = 1; way < ways; ++way) sums[0][c] = hn::Add(sums[0][c], sums[way][c]);
      hn::Store(sums[0][c], tag, out + c * panel_width + lane);
    }
  }
}

void multiply_panels(Panels rows, const double* weights, std::size_t columns, double* out) {
  const std::size_t stride = padded(columns);
  for (std::size_t panel = 0; panel < rows.count; ++panel, out += columns * panel_width) {
    const double* const x = rows.values + panel * rows.entries * panel_width;
    std::size_t c = 0;
    const auto take = [&]<std::size_t Columns>() HWY_ATTR {
      for (; c + Columns <= columns; c += Columns)
        multiply_columns<Columns>(x, rows.entries, weights + c, stride, out + c * panel_width);
    };
    take.template operator()<8>();
    take.template operator()<4>();
    take.template operator()<2>();
    take.template operator()<1>();
  }
}

/// A tile of rowsᵀ · amounts, summed in registers.
template <std::size_t Entries, std::size_t Columns>
HWY_INLINE void add_tile(Panels rows, const double* amounts, std::size_t columns, double* weights) {
  Lanes sums[Entries][Columns];
  for (auto& line : sums) {
    for (Lanes& sum : line) sum = hn::Zero(tag);
  }
  for (std::size_t panel = 0; panel < rows.count; ++panel) {
    for (std::size_t lane = 0; lane < panel_width; lane += lanes) {
      for (std::size_t k = 0; k < Entries; ++k) {
        const Lanes values = hn::Load(tag, rows.values + (panel * rows.entries + k) * panel_width + lane);
        for (std::size_t c = 0; c < Columns; ++c)
          sums[k][c] =
              hn::MulAdd(values, hn::Load(tag, amounts + (panel * columns + c) * panel_width + lane), sums[k][c]);
      }
    }
  }
  for (std::size_t k = 0; k < Entries; ++k) {
    for (std::size_t c = 0; c < Columns; ++c)
      weights[k * padded(columns) + c] += hn::GetLane(hn::SumOfLanes(tag, sums[k][c]));
  }
}

template <std::size_t Columns>
HWY_INLINE void add_columns(Panels rows, const double* amounts, std::size_t columns, double* weights) {
  constexpr std::size_t together = 4;
  const auto from = [&](std::size_t k) { return Panels{rows.values + k * panel_width, rows.count, rows.entries}; };
  std::size_t k = 0;
  for (; k + together <= rows.entries; k += together)
    add_tile<together, Columns>(from(k), amounts, columns, weights + k * padded(columns));
  for (; k < rows.entries; ++k) add_tile<1, Columns>(from(k), amounts, columns, weights + k * padded(columns));
}

void add_panel_products(Panels rows, const double* amounts, std::size_t columns, double* weights) {
  std::size_t c = 0;
  for (; c + 3 <= columns; c += 3) add_columns<3>(rows, amounts + c * panel_width, columns, weights + c);
  if (columns - c == 2) add_columns<2>(rows, amounts + c * panel_width, columns, weights + c);
  if (columns - c == 1) add_columns<1>(rows, amounts + c * panel_width, columns, weights + c);
}

void take_panel_leads(Leads leads, double* scores) {
  for (std::size_t row = 0; row < leads.panels * panel_width; row += lanes) {
    const std::size_t first = row / panel_width * leads.scores * panel_width + row % panel_width;
    const Lanes places = hn::Load(tag, leads.own + row);
    Lanes own = hn::Zero(tag);
    Lanes place = own;
    for (std::size_t k = 0; k < leads.scores; ++k, place = place + hn::Set(tag, 1))
      own = hn::IfThenElse(places == place, hn::Load(tag, scores + first + k * panel_width), own);
    for (std::size_t k = 0, j = first; k < leads.scores; ++k, j += panel_width)
      hn::Store(hn::Load(tag, leads.slopes + j) * (own - hn::Load(tag, scores + j)), tag, scores + j);
  }
}

void spread_panel_leads(Leads leads, const double* factors, double* amounts) {
  for (std::size_t row = 0; row < leads.panels * panel_width; row += lanes) {
    const std::size_t first = row / panel_width * leads.scores * panel_width + row % panel_width;
    const Lanes places = hn::Load(tag, leads.own + row);
    Lanes own = hn::Zero(tag);
    Lanes place = own;
    for (std::size_t k = 0, j = first; k < leads.scores; ++k, j += panel_width)
      own = hn::MulAdd(hn::Load(tag, leads.slopes + j), hn::Load(tag, factors + j), own);
    for (std::size_t k = 0, j = first; k < leads.scores; ++k, j += panel_width, place = place + hn::Set(tag, 1)) {
      const Lanes term = hn::Load(tag, leads.slopes + j) * hn::Load(tag, factors + j);
      hn::Store(hn::IfThenElseZero(places == place, own) - term, tag, amounts + j);
    }
  }
}

}  // namespace
}  // namespace ssvm::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ssvm::simd {

HWY_EXPORT(multiply_panels);
HWY_EXPORT(add_panel_products);
HWY_EXPORT(take_panel_leads);
HWY_EXPORT(spread_panel_leads);

void multiply(Panels rows, const double* weights, std::size_t columns, double* out) {
  HWY_DYNAMIC_DISPATCH(multiply_panels)(rows, weights, columns, out);
}

void add_products(Panels rows, const double* amounts, std::size_t columns, double* weights) {
  HWY_DYNAMIC_DISPATCH(add_panel_products)(rows, amounts, columns, weights);
}

void take_leads(Leads leads, double* scores) { HWY_DYNAMIC_DISPATCH(take_panel_leads)(leads, scores); }

void spread_leads(Leads leads, const double* factors, double* amounts) {
  HWY_DYNAMIC_DISPATCH(spread_panel_leads)(leads, factors, amounts);
}

}  // namespace ssvm::simd
#endif
