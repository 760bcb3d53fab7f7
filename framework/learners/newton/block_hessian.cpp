#include "learners/newton/block_hessian.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <memory>
#include <numeric>
#include <utility>

#include "learners/referee.hpp"
#include "scoring/simd.hpp"
#include "support/parallel.hpp"

namespace ssvm {
namespace {

/// Sums are made in pieces of at least so many terms, and all pieces together have at most so many entries.
constexpr std::size_t terms_in_piece = 2048;
constexpr std::size_t most_entries_in_pieces = 1 << 18;
constexpr std::size_t terms_between_checks = 1024;
constexpr std::size_t most_gram_pieces = 16;
/// Blocks are worth a task of their own once they have so many entries.
constexpr std::size_t entries_in_task = 1 << 14;
/// This share is added to the diagonal, which keeps the Hessian definite where it spans more digits than a double has.
constexpr double least_ridge = 1e-14;

using Strided = Eigen::Map<Eigen::VectorXd, 0, Eigen::InnerStride<>>;

}  // namespace

Vector take_out_shifts(std::span<const WeightTable> tables, Vector& x) {
  Vector shifts(x.size());
  for (const WeightTable& table : tables) {
    if (!table.is_shift_invariant) continue;
    for (std::size_t r = 0; r < table.rows; ++r) {
      const std::span row(&x[table.place(r, 0)], table.columns);
      const double mean = std::reduce(row.begin(), row.end()) / static_cast<double>(table.columns);
      for (double& entry : row) entry -= mean;
      std::fill_n(&shifts[table.place(r, 0)], table.columns, mean);
    }
  }
  return shifts;
}

struct BlockHessian::Block {
  void factorise(Vector& diagonal, const Matrix& gram) {
    const auto size = static_cast<Eigen::Index>(table.rows);
    const Eigen::Map<const Eigen::MatrixXd, 0, Eigen::OuterStride<>> upper(
        gram.values.data(), size, size, Eigen::OuterStride<>(Eigen::Index(gram.stride())));
    require_finite(upper.trace());
    for (double ridge = least_ridge;; ridge *= 100) {
      Eigen::MatrixXd system = upper.transpose();
      for (Eigen::Index r = 0; r < size; ++r) {
        double& own = diagonal[table.place(r, column)];
        own += ridge * system(r, r);
        system(r, r) += own;
      }
      if (factors->compute(system).info() == Eigen::Success) return;
    }
  }

  void solve(Vector& x) const {
    thread_local Eigen::VectorXd own;
    Strided part(&x[table.place(0, column)], Eigen::Index(table.rows),
                 Eigen::InnerStride<>(Eigen::Index(padded(table.columns))));
    own = part;
    factors->solveInPlace(own);
    part = own;
  }

  WeightTable table;
  std::size_t column;
  // Eigen leaves an unused factorisation partly uninitialised, so it must not be moved.
  std::unique_ptr<Eigen::LLT<Eigen::MatrixXd>> factors = std::make_unique<Eigen::LLT<Eigen::MatrixXd>>();
};

BlockHessian::BlockHessian(std::vector<WeightTable> tables) : tables_(std::move(tables)) {
  for (const WeightTable& table : tables_) {
    for (std::size_t c = 0; c < table.columns; ++c) blocks_.push_back({table, c});
    entries_ += table.columns * table.rows * table.rows;
  }
}

BlockHessian::~BlockHessian() = default;

template <class Visit>
void BlockHessian::for_each_block(const Visit& visit) const {
  const std::size_t grain = std::max<std::size_t>(entries_in_task * blocks_.size() / entries_, 1);
  parallel_ranges(blocks_.size(), grain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t b = begin; b < end; ++b) visit(b);
  });
}

void BlockHessian::factorise(Vector& diagonal, std::size_t count, const Cancellation& cancellation,
                             const std::function<void(std::size_t, Sums&)>& add) {
  const std::size_t pieces =
      std::clamp<std::size_t>(std::min(count / terms_in_piece, most_entries_in_pieces / entries_), 1, most_gram_pieces);
  std::vector<Sums> parts = std::exchange(pieces_, {});  // so that a cancellation leaves no half sum
  while (parts.size() < pieces) {
    Sums& sums = parts.emplace_back();
    for (const Block& block : blocks_) sums.emplace_back(block.table.rows);
  }
  parallel_ranges(pieces, 1, [&](std::size_t begin, std::size_t end) {
    for (std::size_t piece = begin; piece < end; ++piece) {
      for (std::size_t i = piece * count / pieces; i < (piece + 1) * count / pieces; ++i) {
        if (i % terms_between_checks == 0) cancellation.check();
        add(i, parts[piece]);
      }
    }
  });
  for_each_block([&](std::size_t b) {
    Matrix gram = parts.front()[b].take();
    for (std::size_t piece = 1; piece < pieces; ++piece) axpby(1, parts[piece][b].take().values, 1, gram.values);
    cancellation.check();
    blocks_[b].factorise(diagonal, gram);
  });
  pieces_ = std::move(parts);
}

void BlockHessian::solve(Vector& x) const {
  take_out_shifts(tables_, x);
  for_each_block([&](std::size_t b) { blocks_[b].solve(x); });
  take_out_shifts(tables_, x);
}

}  // namespace ssvm
