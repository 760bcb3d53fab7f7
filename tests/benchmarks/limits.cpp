#include "limits.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>

#include "scoring/vector.hpp"
#include "support/stopwatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "limits.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace limits::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<double, SSVM_LANES> tag;
constexpr std::size_t lanes = hn::MaxLanes(tag);
using Lanes = hn::Vec<decltype(tag)>;

/// The best rate of `step` on numbers, over chains that are independent, so that latency does not count.
template <class Step>
double best_rate(const Step& step) {
  constexpr std::size_t chains = 12;
  constexpr std::size_t size = 4096 / (chains * lanes) * chains * lanes;
  constexpr std::size_t sweeps = 5000;
  ssvm::Vector values(size, 0.5);
  double best = 0;
  for (int attempt = 0; attempt < 50; ++attempt) {
    benchmark::DoNotOptimize(values.data());
    Lanes sums[chains];
    for (std::size_t c = 0; c < chains; ++c) sums[c] = hn::Load(tag, &values[c * lanes]);
    const Lanes constant = sums[0];
    const ssvm::Stopwatch stopwatch;
    for (std::size_t sweep = 0; sweep < sweeps; ++sweep) {
      for (const double* at = values.data(); at != values.data() + size; at += chains * lanes) {
        for (std::size_t c = 0; c < chains; ++c) sums[c] = step(sums[c], constant, at + c * lanes);
      }
    }
    for (const Lanes& sum : sums) benchmark::DoNotOptimize(hn::GetLane(hn::SumOfLanes(tag, sum)));
    best = std::max(best, size * sweeps / stopwatch.seconds());
  }
  return best;
}

double multiply_add_rate() {
  return best_rate([](Lanes sum, Lanes constant, const double*)
                       HWY_ATTR { return hn::MulAdd(sum, constant, constant); });
}

double add_max_rate() {
  return best_rate([](Lanes best, Lanes constant, const double*)
                       HWY_ATTR { return hn::Max(hn::Add(best, constant), constant); });
}

double load_rate() {
  return best_rate([](Lanes sum, Lanes, const double* at) HWY_ATTR { return hn::Add(sum, hn::Load(tag, at)); });
}

}  // namespace limits::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limits {

HWY_EXPORT(multiply_add_rate);
HWY_EXPORT(add_max_rate);
HWY_EXPORT(load_rate);

double multiply_adds() { return HWY_DYNAMIC_DISPATCH(multiply_add_rate)(); }
double add_maxes() { return HWY_DYNAMIC_DISPATCH(add_max_rate)(); }
double cached_bytes() { return sizeof(double) * HWY_DYNAMIC_DISPATCH(load_rate)(); }

}  // namespace limits
#endif
