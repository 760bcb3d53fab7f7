// Products of exponentials, scaled at each position (Rabiner, 1989), are many times as fast as sums of logarithms. The
// latter take over where the scores lie so far apart that a product could underflow.
#include "forward_backward.hpp"

#include <array>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "log_sums.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "forward_backward.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace chain_sums::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<double, 4> tag;
constexpr std::size_t lanes = hn::MaxLanes(tag);
using Lanes = hn::Vec<decltype(tag)>;

/// All its rows are padded with zeros to whole vectors.
class ScaledSums {
 public:
  std::optional<double> run(const ssvm::Potentials& phi, const ssvm::Potentials& p) {
    states_ = phi.states;
    stride_ = (states_ + lanes - 1) / lanes * lanes;
    is_shared_ = phi.pairs(0).data == phi.pairs(1).data;
    const double taken_off = take_exponentials(phi);
    const std::optional<double> log_scales = run_forward(phi.parts);
    if (!log_scales || !run_backward(p)) return std::nullopt;
    add_pairs(p);
    return taken_off + *log_scales;
  }

 private:
  static constexpr double least_scale = 1e-40;
  /// Below this, an exponential counts as 0. Products of three of them are then not denormal, which would be slow.
  static constexpr double least_exponent = -230;

  ssvm::Table table(std::vector<double>& buffer, std::size_t rows) const {
    buffer.resize(std::max(buffer.size(), rows * stride_));
    return ssvm_table{buffer.data(), stride_};
  }
  double* transitions(std::size_t t) const { return transitions_.row(is_shared_ ? 0 : t * states_); }

  /// Copies the rows less their highest entry, which it returns.
  double copy_relative(const ssvm::Table& from, std::size_t rows, double* to) const {
    double highest = ssvm::forbidden;
    for (std::size_t r = 0; r < rows; ++r) {
      for (std::size_t b = 0; b < states_; ++b) highest = std::max(highest, from(r, b));
    }
    for (std::size_t r = 0; r < rows; ++r, to += stride_) {
      for (std::size_t b = 0; b < states_; ++b) to[b] = from(r, b) - highest;
      std::fill(to + states_, to + stride_, ssvm::forbidden);
    }
    return highest;
  }

  static void exponentiate(double* values, std::size_t count) {
    const Lanes least = hn::Set(tag, least_exponent);
    for (std::size_t i = 0; i < count; i += lanes) {
      const Lanes x = hn::LoadU(tag, values + i);
      hn::StoreU(hn::IfThenZeroElse(hn::Lt(x, least), hn::Exp(tag, hn::Max(x, least))), tag, values + i);
    }
  }

  /// Returns what it has taken off the score of every output.
  double take_exponentials(const ssvm::Potentials& phi) {
    const std::size_t tables = is_shared_ ? std::min<std::size_t>(phi.parts - 1, 1) : phi.parts - 1;
    factors_ = table(buffers_[0], phi.parts);
    transitions_ = table(buffers_[1], tables * states_);
    double taken_off = 0;
    double of_pairs = 0;
    for (std::size_t t = 0; t < phi.parts; ++t) {
      if (t > 0 && t <= tables) of_pairs = copy_relative(phi.pairs(t - 1), states_, transitions(t - 1));
      taken_off += of_pairs + copy_relative(ssvm_table{phi.unary.row(t), 0}, 1, factors_.row(t));
    }
    exponentiate(factors_.data, phi.parts * stride_);
    exponentiate(transitions_.data, tables * states_ * stride_);
    return taken_off;
  }

  /// Σ weights[r · step] · rows[r], for one vector of columns. Two sums hide the latency of a multiply-add.
  HWY_INLINE Lanes mix(const double* weights, std::size_t step, const double* rows, std::size_t count) const {
    Lanes even = hn::Zero(tag);
    Lanes odd = even;
    std::size_t r = 0;
    for (; r + 1 < count; r += 2) {
      even = hn::MulAdd(hn::Set(tag, weights[r * step]), hn::LoadU(tag, rows + r * stride_), even);
      odd = hn::MulAdd(hn::Set(tag, weights[(r + 1) * step]), hn::LoadU(tag, rows + (r + 1) * stride_), odd);
    }
    if (r < count) even = hn::MulAdd(hn::Set(tag, weights[r * step]), hn::LoadU(tag, rows + r * stride_), even);
    return hn::Add(even, odd);
  }

  /// The same for whole rows. Four vectors at a time share each weight.
  HWY_INLINE void mix_rows(const double* weights, std::size_t step, const double* rows, std::size_t count,
                           double* sums) const {
    std::size_t b = 0;
    for (; b + 4 * lanes <= stride_; b += 4 * lanes) {
      Lanes first = hn::Zero(tag);
      Lanes second = first;
      Lanes third = first;
      Lanes fourth = first;
      for (std::size_t r = 0; r < count; ++r) {
        const Lanes weight = hn::Set(tag, weights[r * step]);
        const double* const row = rows + r * stride_ + b;
        first = hn::MulAdd(weight, hn::LoadU(tag, row), first);
        second = hn::MulAdd(weight, hn::LoadU(tag, row + lanes), second);
        third = hn::MulAdd(weight, hn::LoadU(tag, row + 2 * lanes), third);
        fourth = hn::MulAdd(weight, hn::LoadU(tag, row + 3 * lanes), fourth);
      }
      hn::StoreU(first, tag, sums + b);
      hn::StoreU(second, tag, sums + b + lanes);
      hn::StoreU(third, tag, sums + b + 2 * lanes);
      hn::StoreU(fourth, tag, sums + b + 3 * lanes);
    }
    for (; b < stride_; b += lanes) hn::StoreU(mix(weights, step, rows + b, count), tag, sums + b);
  }

  /// Divides each position's factors by its scale, and returns the sum of the scales' logarithms.
  std::optional<double> run_forward(std::size_t parts) {
    constexpr double least_product = 1e-200;
    forward_ = table(buffers_[2], parts);
    double log_scales = 0;
    double product = 1;  // of the scales that are not yet in that sum
    for (std::size_t t = 0; t < parts; ++t) {
      if (t > 0) mix_rows(forward_.row(t - 1), 1, transitions(t - 1), states_, forward_.row(t));
      Lanes sum = hn::Zero(tag);
      for (std::size_t b = 0; b < stride_; b += lanes) {
        const Lanes reached = t > 0 ? hn::LoadU(tag, &forward_(t, b)) : hn::Set(tag, 1);
        const Lanes here = hn::Mul(reached, hn::LoadU(tag, &factors_(t, b)));
        hn::StoreU(here, tag, &forward_(t, b));
        sum = hn::Add(sum, here);
      }
      const double scale = hn::GetLane(hn::SumOfLanes(tag, sum));
      if (!(scale > least_scale)) return std::nullopt;
      const Lanes inverse = hn::Set(tag, 1 / scale);
      for (std::size_t b = 0; b < stride_; b += lanes) {
        hn::StoreU(hn::Mul(hn::LoadU(tag, &forward_(t, b)), inverse), tag, &forward_(t, b));
        hn::StoreU(hn::Mul(hn::LoadU(tag, &factors_(t, b)), inverse), tag, &factors_(t, b));
      }
      product *= scale;
      if (product < least_product || product > 1 / least_product) log_scales += std::log(std::exchange(product, 1));
    }
    return log_scales + std::log(product);
  }

  /// Multiplies each position's factors by the sums over all that follows it. Fails if one of those is so large that
  /// what has counted as 0 before it could matter.
  bool run_backward(const ssvm::Potentials& p) {
    const ssvm::Table transposed = table(buffers_[3], states_ + 1);
    std::fill_n(transposed.data, states_ * stride_, 0);
    double* const after = transposed.row(states_);
    std::fill_n(after, stride_, 1);
    for (std::size_t t = p.parts; t-- > 0;) {
      for (std::size_t b = 0; b < states_; ++b) p.unary(t, b) = forward_(t, b) * after[b];
      if (t == 0) break;
      for (std::size_t b = 0; b < stride_; b += lanes)
        hn::StoreU(hn::Mul(hn::LoadU(tag, &factors_(t, b)), hn::LoadU(tag, after + b)), tag, &factors_(t, b));
      for (std::size_t a = 0; a < states_ && (!is_shared_ || t + 1 == p.parts); ++a) {
        for (std::size_t b = 0; b < states_; ++b) transposed(b, a) = transitions(t - 1)[a * stride_ + b];
      }
      mix_rows(factors_.row(t), 1, transposed.data, states_, after);
      for (std::size_t a = 0; a < stride_; a += lanes) {
        if (!hn::AllTrue(tag, hn::Lt(hn::LoadU(tag, after + a), hn::Set(tag, 1 / least_scale)))) return false;
      }
    }
    return true;
  }

  /// Edges that share their table are summed by one product of matrices.
  void add_pairs(const ssvm::Potentials& p) {
    const std::size_t together = is_shared_ ? p.parts - 1 : 1;
    double* const sums = table(buffers_[3], 1).data;
    for (std::size_t t = 0; t + 1 < p.parts; t += together) {
      for (std::size_t a = 0; a < states_; ++a) {
        mix_rows(&forward_(t, a), stride_, factors_.row(t + 1), together, sums);
        for (std::size_t b = 0; b < states_; ++b) p.pair(t, a, b) += sums[b] * transitions(t)[a * stride_ + b];
      }
    }
  }

  std::size_t states_ = 0, stride_ = 0;
  bool is_shared_ = false;
  std::array<std::vector<double>, 4> buffers_;
  ssvm::Table factors_{ssvm_table{}}, transitions_{ssvm_table{}}, forward_{ssvm_table{}};
};

std::optional<double> scaled_sums(const ssvm::Potentials& phi, const ssvm::Potentials& p) {
  thread_local const auto sums = std::make_unique<ScaledSums>();
  return sums->run(phi, p);
}

}  // namespace chain_sums::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace chain_sums {

HWY_EXPORT(scaled_sums);

double in_logarithms(const ssvm::Potentials& phi, const ssvm::Potentials& p) {
  const std::size_t states = phi.states;
  std::vector<double> sums(phi.parts * states);
  const ssvm::Table forward(ssvm_table{sums.data(), states});
  std::copy_n(phi.unary.row(0), states, forward.row(0));
  for (std::size_t t = 1; t < phi.parts; ++t) {
    for (std::size_t b = 0; b < states; ++b) {
      const auto through = [&](std::size_t a) { return forward(t - 1, a) + phi.pair(t - 1, a, b); };
      forward(t, b) = phi.unary(t, b) + log_sum_of(states, through);
    }
  }
  // Each state hands its probability back to those before it.
  const std::size_t last = phi.parts - 1;
  const auto at_end = [&](std::size_t b) { return forward(last, b); };
  divide_among(1, states, at_end, [&](std::size_t b, double probability) { p.unary(last, b) = probability; });
  for (std::size_t t = last; t-- > 0;) {
    std::fill_n(p.unary.row(t), states, 0);  // the scaled sums may have got this far
    for (std::size_t b = 0; b < states; ++b) {
      const auto through = [&](std::size_t a) { return forward(t, a) + phi.pair(t, a, b); };
      divide_among(p.unary(t + 1, b), states, through, [&](std::size_t a, double probability) {
        p.unary(t, a) += probability;
        p.pair(t, a, b) += probability;
      });
    }
  }
  return log_sum_of(states, at_end);
}

double sum_over_outputs(const ssvm::Potentials& phi, const ssvm::Potentials& p) {
  const std::optional<double> log_partition = HWY_DYNAMIC_DISPATCH(scaled_sums)(phi, p);
  return log_partition ? *log_partition : in_logarithms(phi, p);
}

}  // namespace chain_sums
#endif
