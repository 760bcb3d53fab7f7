#include "scoring/kernels/gram_block.hpp"

#include <cmath>

#include "scoring/simd.hpp"

namespace ssvm {

double GramBlock::norm_bound(std::size_t example, Entries /*entries*/, const double* amounts) const {
  return std::abs(*amounts) * std::sqrt(std::abs(kernel_.diagonal()[example]));
}

ssvm_table GramBlock::table(const double* w, std::size_t example, Vector& /*buffer*/) const {
  return {const_cast<double*>(&w[half_ + example]), 1};
}

void GramBlock::gather(const double* w, std::size_t example, Entries /*entries*/, double* scores) const {
  *scores = w[half_ + example];
}

void GramBlock::scatter(double* w, std::size_t example, Entries /*entries*/, const double* amounts) {
  if (*amounts == 0) return;
  w[example] += *amounts;
  simd::axpby(*amounts, kernel_[example], 1, w + half_, count_);
}

void GramBlock::products(std::size_t example, Entries /*entries*/, const double* amounts, double* scores,
                         Vector& /*zeros*/) const {
  *scores = *amounts * kernel_.diagonal()[example];
}

void GramBlock::import_from(const Matrix& matrix, const Weights& /*weights*/, ExampleList examples, double* w) {
  for (const std::size_t e : examples) scatter(w, e, {}, &matrix.values[e]);
}

Matrix GramBlock::export_to(const double* w, Weights& weights) const {
  Subset& support = weights.expansion.emplace(Expansion{{Kernel::Kind::precomputed}}).training_rows;
  support.reserve(count_);
  for (std::size_t e = 0; e < count_; ++e) {
    if (w[e] != 0) support.push_back(e);
  }
  Matrix coefficients(support.size(), 1);
  std::ranges::transform(support, coefficients.values.begin(), [&](std::size_t e) { return w[e]; });
  return coefficients;
}

Matrix GramBlock::scores_of(const Weights& weights) const {
  Matrix scores(count_, 1);
  const ExampleList support = weights.support();
  for (std::size_t j = 0; j < support.size(); ++j)
    simd::axpby(weights.input(j, 0), kernel_[support[j]], 1, scores.values.data(), count_);
  const double intercept = weights.intercept.rows > 0 ? weights.intercept(0, 0) : 0;
  for (double& score : scores.values) score += intercept;
  return scores;
}

}  // namespace ssvm
