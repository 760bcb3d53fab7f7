// Gotoh's dynamic programme for alignment with affine gaps. Between two pairs, the letters that the first sequence
// skips come before those of the second, so that each output has one path, whatever the signs of the weights.
//
//     paired(i, j)   the best prefix that ends by pairing i with j
//     down(i, j)     the same, or that and then a gap of the first sequence's letters up to i
//     any(j)         in the last row: down, or that and then a gap of the second sequence's letters up to j
#include <cmath>
#include <memory>

#include "../features/alignment.hpp"

namespace {

using namespace alignment;
using ssvm::forbidden;

struct Gap {
  double operator()(std::size_t length) const {
    return length == 0 ? 0 : open + static_cast<double>(length - 1) * extend;
  }
  double open, extend;
};

/// One thread's buffers, and the search that uses them.
class Grid {
 public:
  void argmax(const ssvm::Query& phi, const double* gaps, ssvm::ItemList& y) {
    n_ = sequence_of(phi.example, 0).size();
    m_ = phi.states / n_;
    inner_ = {gaps[gap_open], gaps[gap_extend]};
    end_ = {gaps[end_open], gaps[end_extend]};
    fill(phi);
    std::size_t j = best_of(m_, [&](std::size_t column) { return last_pair_[column] + end_(m_ - 1 - column); });
    if (!(last_pair_[j] + end_(m_ - 1 - j) > end_(n_) + end_(m_))) return;
    std::size_t i = best_of(n_, [&](std::size_t row) { return paired(row, j) + end_(n_ - 1 - row); });
    do {
      y.add(i * m_ + j);
    } while (step_back(phi.item(i * m_ + j), i, j));
  }

 private:
  template <class Value>
  static std::size_t best_of(std::size_t count, const Value& value_of) {
    std::size_t best = 0;
    double highest = forbidden;
    for (std::size_t k = 0; k < count; ++k) {
      if (const double value = value_of(k); value > highest) {
        highest = value;
        best = k;
      }
    }
    return best;
  }

  double paired(std::size_t i, std::size_t j) const { return paired_[i * m_ + j]; }
  double down(std::size_t i, std::size_t j) const { return down_[i * m_ + j]; }

  /// Whether multiples of a gap's extension, which may be a huge penalty, would round the items' scores away.
  bool would_ramp_swamp(const ssvm::Query& phi) const {
    const auto is_swamped = [&](double score) {
      return score != 0 && 0x1p20 * std::abs(score) < std::abs(inner_.extend);
    };
    return is_swamped(inner_.open) || std::ranges::any_of(std::span(&phi.item(0), m_), is_swamped) ||
           is_swamped(end_.open) || is_swamped(end_.extend);
  }

  /// Each loop can be vectorised, but for that of the gaps along a row.
  void fill(const ssvm::Query& phi) {
    paired_.resize(std::max(paired_.size(), n_ * m_));
    down_.resize(paired_.size());
    lead_.resize(m_);
    ramp_.resize(m_);
    for (std::size_t j = 0; j < m_; ++j) {
      lead_[j] = end_(j);
      ramp_[j] = static_cast<double>(j) * inner_.extend;
    }
    const bool has_ramp = !would_ramp_swamp(phi);
    gapped_.assign(m_, forbidden);
    last_pair_.assign(m_, forbidden);
    any_.assign(m_ + 1, forbidden);  // any_[j + 1] is that of column j
    for (std::size_t i = 0; i < n_; ++i) {
      const double* const items = &phi.item(i * m_);
      double* const pairs = &paired_[i * m_];
      double* const downs = &down_[i * m_];
      const double before = end_(i);
      const double after = end_(n_ - 1 - i);
      const auto [open, extend] = inner_;
      for (std::size_t j = 0; j < m_; ++j) pairs[j] = items[j] + std::max(any_[j], before + lead_[j]);
      for (std::size_t j = 0; j < m_; ++j) last_pair_[j] = std::max(last_pair_[j], pairs[j] + after);
      for (std::size_t j = 0; j < m_; ++j) {
        downs[j] = std::max(pairs[j], gapped_[j]);
        gapped_[j] = std::max(pairs[j] + open, gapped_[j] + extend);
      }
      if (has_ramp) {
        add_gaps_by_ramp(downs);
      } else {
        add_gaps_in_turn(downs);
      }
    }
  }

  /// It has only a maximum in its chain, since the extensions are taken out beforehand.
  void add_gaps_by_ramp(const double* downs) {
    const auto [open, extend] = inner_;
    double best_start = forbidden;
    for (std::size_t j = 0; j < m_; ++j) {
      any_[j + 1] = std::max(downs[j], best_start + ramp_[j]);
      best_start = std::max(best_start, downs[j] - ramp_[j] + (open - extend));
    }
  }

  void add_gaps_in_turn(const double* downs) {
    const auto [open, extend] = inner_;
    double gapped = forbidden;
    for (std::size_t j = 0; j < m_; ++j) {
      any_[j + 1] = std::max(downs[j], gapped);
      gapped = std::max(downs[j] + open, gapped + extend);
    }
  }

  /// Moves from a pair to the one before it, if there is one. Finding it again costs less than keeping them all.
  bool step_back(double own, std::size_t& i, std::size_t& j) const {
    if (i == 0 || j == 0) return false;
    std::size_t row = i - 1;
    std::size_t column = j - 1;
    if (paired(i, j) != own + paired(row, column)) {
      column = best_of(j, [&](std::size_t k) { return down(i - 1, k) + inner_(j - 1 - k); });
      if (end_(i) + end_(j) >= down(i - 1, column) + inner_(j - 1 - column)) return false;
      row = best_of(i, [&](std::size_t k) { return paired(k, column) + inner_(i - 1 - k); });
    }
    i = row;
    j = column;
    return true;
  }

  std::size_t n_ = 0, m_ = 0;
  Gap inner_{}, end_{};
  std::vector<double> paired_, down_, gapped_, any_, last_pair_, lead_, ramp_;
};

struct Gotoh {
  static constexpr ssvm::About about{
      .name = "gotoh", .help = "alignment with affine gaps, in O(nm)", .structures = "alignment"};

  explicit Gotoh(const ssvm::Setup& setup) : letters(setup.labels.size()) {}

  static double effort(const ssvm::Shape& shape) { return static_cast<double>(shape.states); }

  void argmax(const ssvm::Query& phi, ssvm::ItemList& y) const {
    thread_local const auto grid = std::make_unique<Grid>();
    grid->argmax(phi, phi.theta.constant.row(letters), y);
  }

  std::size_t letters;
};

}  // namespace

SSVM_EXPORT(ssvm::oracle<Gotoh>())
