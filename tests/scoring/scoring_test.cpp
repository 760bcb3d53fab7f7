// Vector code against plain loops, on every instruction set that this processor has.
#include <hwy/targets.h>

#include <numeric>

#include "harness/harness.hpp"
#include "harness/kernels.hpp"
#include "scoring/kernels/kernel_block.hpp"
#include "scoring/kernels/kernel_simd.hpp"
#include "scoring/simd.hpp"
#include "scoring/space.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace ssvm::test {
namespace {

SparseRows random_rows(std::size_t count, std::size_t width, double density, Random& random) {
  SparseRows rows;
  rows.width = width;
  for (std::size_t r = 0; r < count; ++r, rows.end_row()) {
    for (std::size_t c = 0; c < width; ++c) rows.add(c, random.uniform() < density ? random.normal() : 0);
  }
  return rows;
}

/// A kernel beside its formula.
struct Formula : Kernel {
  explicit Formula(const std::string& its_name = "linear", double its_gamma = 1) : name(its_name), gamma(its_gamma) {
    if (name == "negative-distance") {
      kind = Kind::negative_distance;
    } else {
      static_cast<Kernel&>(*this) = name == "linear" ? Kernel() : built_in_kernel(name, gamma);
    }
  }

  std::string name;
  double gamma;
};

double plain_kernel(const Formula& kernel, RowView a, RowView b, std::size_t width) {
  std::vector<double> x(width);
  std::vector<double> y(width);
  for (std::size_t k = 0; k < a.size; ++k) x[a.column[k]] = a.value[k];
  for (std::size_t k = 0; k < b.size; ++k) y[b.column[k]] = b.value[k];
  const auto sum = [&](const auto& term) {
    return std::transform_reduce(x.begin(), x.end(), y.begin(), 0.0, std::plus(), term);
  };
  const double product = sum(std::multiplies());
  const double distance = sum([](double u, double v) { return (u - v) * (u - v); });
  const double lengths =
      std::sqrt(sum([](double u, double) { return u * u; }) * sum([](double, double v) { return v * v; }));
  const auto chi_squared = [](double u, double v) {
    u = std::max(u, 0.0);
    v = std::max(v, 0.0);
    return u + v > 0 ? (u - v) * (u - v) / (u + v) : 0;
  };
  const std::map<std::string, double> values{
      {"linear", product},
      {"negative-distance", -std::sqrt(distance)},
      {"rbf", std::exp(-kernel.gamma * distance)},
      {"polynomial", std::pow(kernel.gamma * product + 1, 3)},
      {"cosine", lengths > 0 ? product / lengths : 0},
      {"laplacian", std::exp(-kernel.gamma * sum([](double u, double v) { return std::abs(u - v); }))},
      {"chi2", std::exp(-kernel.gamma * sum(chi_squared))},
      {"intersection", sum([](double u, double v) { return std::max(std::min(u, v), 0.0); })}};
  double total = 0;
  for (const std::string& term : split(kernel.name, '+')) total += values.at(term);
  return total;
}

template <class Body>
void on_every_instruction_set(const Body& body) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    body();
  }
  hwy::SetSupportedTargetsForTest(0);
}

std::vector<Formula> kernels() {
  return {Formula(),
          Formula("rbf", 0.05),
          Formula("polynomial", 0.1),
          Formula("cosine"),
          Formula("laplacian", 0.05),
          Formula("chi2", 0.05),
          Formula("intersection"),
          Formula("linear + chi2 + rbf", 0.05)};
}

TEST(Kernel, TheGaussianIsAccurateToItsLastDigits) {
  on_every_instruction_set([] {
    std::vector<double> squared_distances(1000);
    for (std::size_t i = 0; i < squared_distances.size(); ++i) squared_distances[i] = 0.0371 * static_cast<double>(i);
    squared_distances.back() = 1e300;
    std::vector<double> values = squared_distances;
    double* const first = values.data();
    built_in_kernel("rbf").terms[0]->fill({.query_count = 1, .length = values.size(), .values = &first});
    for (std::size_t i = 0; i + 1 < values.size(); ++i) {
      ASSERT_NEAR(values[i] / std::exp(-squared_distances[i]), 1, 3e-16 * (2 + squared_distances[i]));
    }
    EXPECT_NEAR(values.back(), 0, 1e-200);
  });
}

TEST(KernelBasis, MatchesPlainSumsOnDenseAndSparseRows) {
  on_every_instruction_set([] {
    Random random(1);
    for (const double density : {1.0, 0.7, 0.2, 0.02}) {
      const SparseRows rows = random_rows(270, 41, density, random);
      const SparseRows queries = random_rows(37, 41, density, random);
      for (const Formula& kernel : kernels()) {
        const Matrix values = KernelBasis(kernel, views_of(rows), 41).values(views_of(queries));
        for (std::size_t at = 0; at < rows.count() * queries.count(); at += 7) {
          const std::size_t q = at / rows.count();
          const std::size_t j = at % rows.count();
          ASSERT_NEAR(values(q, j), plain_kernel(kernel, queries[q], rows[j], 41), 1e-11);
        }
      }
    }
  });
}

TEST(KernelBasis, WideRowsHaveTheSameBitsAloneAsInACrowd) {
  on_every_instruction_set([] {
    Random random(7);
    constexpr std::size_t width = 293;
    for (const double density : {1.0, 0.9, 0.5, 0.1}) {
      const SparseRows rows = random_rows(70, width, density, random);
      const KernelBasis basis({}, views_of(rows), width);
      const Matrix together = basis.values(views_of(rows));
      Vector alone(basis.length());
      for (std::size_t q = 0; q < rows.count(); ++q) {
        basis.values(rows[q], alone.data());
        for (std::size_t j = 0; j < rows.count(); ++j) ASSERT_EQ(together(q, j), alone[j]);
        ASSERT_NEAR(alone[3], plain_kernel(Formula(), rows[q], rows[3], width), 1e-11);
      }
    }
  });
}

/// Row 0 has the first `ones` features, and the others random ones among those.
SparseRows indicator_rows(std::size_t count, std::size_t ones, Random& random) {
  SparseRows rows;
  for (std::size_t r = 0; r < count; ++r, rows.end_row()) {
    const double density = r == 0 ? 1 : random.uniform();
    for (std::size_t c = 0; c < ones; ++c) rows.add(c, random.uniform() < density ? 1 : 0);
  }
  return rows;
}

TEST(KernelBasis, CountsTheFeaturesThatIndicatorsShareUpToAByteAndBeyond) {
  on_every_instruction_set([] {
    Random random(5);
    for (const std::size_t width : {1, 41, 255, 256}) {
      const SparseRows rows = indicator_rows(290, width, random);
      const SparseRows queries = indicator_rows(5, width, random);
      EXPECT_EQ(IndicatorPanels::can_hold(views_of(rows)), width < 256);
      const Matrix values = KernelBasis({}, views_of(rows), width).values(views_of(queries));
      for (std::size_t q = 0; q < queries.count(); ++q) {
        for (std::size_t j = 0; j < rows.count(); ++j)
          ASSERT_EQ(values(q, j), plain_kernel(Formula(), queries[q], rows[j], width)) << width;
      }
    }
  });
}

TEST(KernelBasis, IndicatorsHaveTheSameBitsBesideOtherRows) {
  Random random(6);
  const SparseRows indicators = indicator_rows(300, 41, random);
  const SparseRows other = random_rows(1, 41, 1, random);
  const std::vector<RowView> pure = views_of(indicators);
  std::vector<RowView> mixed = pure;
  mixed.push_back(other[0]);
  for (const Formula& kernel : kernels()) {
    const KernelBasis bytes(kernel, pure, 41);
    const Matrix expected = KernelBasis(kernel, mixed, 41).values(mixed);
    for (const Matrix& values : {bytes.values(pure), bytes.values(mixed)}) {
      for (std::size_t q = 0; q < values.rows; ++q) {
        for (std::size_t j = 0; j < pure.size(); ++j) ASSERT_EQ(values(q, j), expected(q, j));
      }
    }
    const Matrix part = KernelBasis(bytes, std::array<std::uint32_t, 2>{7, 299}).values(pure);
    for (std::size_t q = 0; q < pure.size(); ++q) ASSERT_EQ(part(q, 1), expected(q, 299));
  }
}

/// Random rows in two clusters, which an added last column puts at `offset` and at twice that.
SparseRows far_clusters(std::size_t count, std::size_t width, double density, double offset, Random& random) {
  SparseRows rows;
  rows.width = width;
  for (std::size_t r = 0; r < count; ++r, rows.end_row()) {
    for (std::size_t c = 0; c + 1 < width; ++c) rows.add(c, random.uniform() < density ? random.normal() : 0);
    rows.add(width - 1, offset * static_cast<double>(1 + r % 2) + random.normal());
  }
  return rows;
}

TEST(KernelBasis, DistancesAreRightAtAnyOffset) {
  on_every_instruction_set([] {
    Random random(3);
    for (const double offset : {10.0, 1e3, 1e6, 1.7e9, 1e15, 1e200}) {
      for (const double density : {1.0, 0.7, 0.01}) {
        const SparseRows rows = far_clusters(40, 41, density, offset, random);
        for (const Formula& kernel : {Formula("rbf", 0.05), Formula("negative-distance")}) {
          const Matrix values = KernelBasis(kernel, views_of(rows), 41).values(views_of(rows));
          for (std::size_t at = 0; at < rows.count() * rows.count(); ++at) {
            const std::size_t q = at / rows.count();
            const std::size_t j = at % rows.count();
            const double expected = plain_kernel(kernel, rows[q], rows[j], 41);
            if (std::isinf(expected)) continue;
            ASSERT_NEAR(values(q, j), expected, 1e-12 * std::max(1.0, -expected)) << offset << ' ' << density;
          }
        }
      }
    }
  });
}

TEST(KernelBasis, FarPointsHaveNoSimilarity) {
  SparseRows rows;
  for (const double value : {1e9, -1e9}) {
    rows.add(0, value);
    rows.end_row();
  }
  const Matrix values = KernelBasis(Formula("rbf", 5), views_of(rows), 1).values(views_of(rows));
  EXPECT_EQ(values(0, 0), 1);
  EXPECT_THAT(values(0, 1), AllOf(testing::Ge(0), testing::Lt(1e-200)));
}

TEST(KernelBasis, ADensePartOfASparseOneHasItsBits) {
  Random random(4);
  SparseRows rows;
  for (std::size_t row = 0; row < 100; ++row, rows.end_row()) {
    for (std::size_t column = 0; column < (row < 3 ? 64 : 1); ++column) rows.add(column, random.normal());
  }
  const std::vector<RowView> views = views_of(rows);
  const KernelBasis whole(Kernel(), views, 64);
  const Matrix all = whole.values(views);
  const Matrix some = KernelBasis(whole, std::array<std::uint32_t, 3>{0, 1, 2}).values(views);
  for (std::size_t at = 0; at < 300; ++at) ASSERT_EQ(some(at / 3, at % 3), all(at / 3, at % 3));
}

TEST(KernelCache, ConcurrentCachesShareOneLimit) {
  const auto rows_held = [](KernelCache& cache) {
    std::size_t held = 0;
    for (int pass = 0; pass < 5; ++pass) {
      std::vector<std::uint32_t> rows(1000);
      std::iota(rows.begin(), rows.end(), 0);
      KernelCache::Loan places({&cache}, rows);
      places.mark_filled();
      held = 0;
      for (const std::uint32_t row : rows) held += places[row].filled ? 1 : 0;
    }
    return held;
  };
  constexpr std::size_t limit = sizeof(double) * 1000 * 160;
  KernelCache first(1000, 1000, limit, 0);
  EXPECT_EQ(rows_held(first), 160);
  KernelCache second(1000, 1000, limit, 0);
  EXPECT_EQ(rows_held(second), 0);
  EXPECT_EQ(rows_held(first), 80);
  EXPECT_EQ(rows_held(second), 80);
}

TEST(KernelCache, OneThatIsOnlyReadTakesNoRoomFromTheOthers) {
  constexpr std::size_t limit = sizeof(double) * 32 * 8;
  KernelCache only_read(8, 32, limit, 0);
  KernelCache filled(8, 32, limit, 0);
  const std::array<std::uint32_t, 8> rows{0, 1, 2, 3, 4, 5, 6, 7};
  EXPECT_EQ(KernelCache::Loan({&only_read, false}, rows)[0].values, nullptr);
  EXPECT_NE(KernelCache::Loan({&filled}, rows)[7].values, nullptr);
}

TEST(KernelCache, LendsARowToOthersOnlyOnceItIsFilled) {
  KernelCache cache(10, 32, 1 << 20, 0);
  const std::array<std::uint32_t, 1> rows{7};
  const std::array<std::uint32_t, 1> columns{3};
  double value = 0;
  {
    const KernelCache::Loan abandoned({&cache}, rows);
    EXPECT_EQ(KernelCache::Loan({&cache}, rows)[0].values, nullptr);
    EXPECT_FALSE(cache.read(7, columns, &value));
  }
  {
    KernelCache::Loan places({&cache}, rows);
    ASSERT_FALSE(places[0].filled);
    places[0].values[3] = 0.5;
    places.mark_filled();
  }
  EXPECT_TRUE(KernelCache::Loan({&cache}, rows)[0].filled);
  EXPECT_TRUE(cache.read(7, columns, &value));
  EXPECT_EQ(value, 0.5);
}

/// Scatters random amounts into example 0, and checks every way of reading scores against the kernel's definition.
void expect_consistent_space(const Formula& kernel, std::size_t columns, double offset, Random& random) {
  const Rows rows(far_clusters(9, 23, 0.5, offset, random), std::vector<std::uint64_t>(23));
  const Inputs inputs{{rows, {0, 5, 9}}, {}};
  Space space({.structure = "any", .input = {"unary", columns}}, inputs, {0, 1}, {kernel, true, 0});
  std::vector<Entry> entries;
  std::vector<double> amounts;
  for (std::size_t at = 0; at < 5 * columns; at += 1 + random.below(columns)) {
    entries.emplace_back(SSVM_INPUT, at / columns, at % columns);
    amounts.push_back(random.below(4) > 0 ? random.normal() : 0);
  }
  const auto expected = [&](std::size_t row, std::size_t column) {
    double sum = 0;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (entries[i].column() == column)
        sum += amounts[i] * (plain_kernel(kernel, rows[entries[i].row()], rows[row], 23) + 1);
    }
    return sum;
  };
  Vector w = space.zero();
  space.scatter(w, 0, entries, amounts.data());
  space.flush(w);
  SpaceScratch scratch;
  std::vector<double> gathered(entries.size());
  std::vector<double> products(entries.size());
  space.gather(w, 0, entries, gathered.data());
  space.products(0, entries, amounts.data(), products.data(), scratch);
  double norm = 0;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    ASSERT_NEAR(gathered[i], expected(entries[i].row(), entries[i].column()), 1e-10);
    ASSERT_NEAR(products[i], gathered[i], 1e-10);
    norm += amounts[i] * gathered[i];
  }
  EXPECT_NEAR(space.inner(w, w), norm, 1e-9);
  const auto expect_table = [&](std::size_t /*place*/, const ssvm_scores& scores) {
    for (std::size_t at = 0; at < 4 * columns; ++at) {
      ASSERT_NEAR(Scores(scores).input(at / columns, at % columns), expected(5 + at / columns, at % columns), 1e-10);
    }
  };
  expect_table(0, space.scores(w, 1, scratch));
  score_examples(space.weights(w), inputs, {1}, expect_table);
  if (const KernelBlock* const block = space.kernel_block()) {
    const Matrix scores = block->scores_of(space.weights(w));
    score_examples(space.weights(w), inputs, {1}, expect_table, {}, looked_up_in(scores));
  }
}

TEST(Space, EveryWayOfScoringAgrees) {
  on_every_instruction_set([] {
    Random random(2);
    for (const Formula& kernel : kernels()) {
      for (const std::size_t columns : {1, 2, 8, 10, 20, 26, 75}) expect_consistent_space(kernel, columns, 0, random);
    }
    expect_consistent_space(Formula("rbf", 0.05), 2, 1.7e9, random);
  });
}

TEST(Sizes, LeaveOutZerosInfinitiesAndThePadding) {
  on_every_instruction_set([] {
    constexpr std::size_t columns = 11;
    for (std::size_t place = 0; place < columns; ++place) {
      Matrix matrix(3, columns);
      const Table table(ssvm_table{matrix.values.data(), matrix.stride()});
      EXPECT_THAT(simd::sizes(table, 3, columns), testing::FieldsAre(HUGE_VAL, 0));
      matrix(0, place) = -0.5;
      matrix(0, columns) = 1e-9;
      matrix(1, place) = -HUGE_VAL;
      matrix(1, columns) = 1e9;
      matrix(2, columns - 1 - place) = -3;
      EXPECT_THAT(simd::sizes(table, 3, columns), testing::FieldsAre(0.5, 3));
    }
  });
}

TEST(Gram, AgreesWithPlainLoopsOnTheLowerTriangle) {
  on_every_instruction_set([] {
    Random random(5);
    Matrix x(131, 24);
    for (double& value : x.values) value = random.normal();
    Matrix gram(24, 24);
    std::ranges::fill(gram.values, 1);
    simd::add_gram(ssvm_table{x.values.data(), x.stride()}, x.rows, ssvm_table{gram.values.data(), gram.stride()});
    for (std::size_t i = 0; i < x.columns; ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        double sum = 1;
        for (std::size_t k = 0; k < x.rows; ++k) sum += x(k, i) * x(k, j);
        ASSERT_NEAR(gram(i, j), sum, 1e-11);
      }
    }
  });
}

TEST(KernelFocus, MovesItsPlacesToTheSameBitsAndNoOthers) {
  Random random(3);
  const SparseRows rows = far_clusters(300, 23, 0.5, 0, random);
  const std::vector<RowView> views = views_of(rows);
  const Formula kernel("rbf", 0.05);
  Places places(3);
  std::vector<Coefficient> moves;
  for (std::uint32_t row = 0; row < 300; ++row) {
    if (row % 7 != 0) places[row % 2].push_back(row);
    if (row % 5 == 0) moves.push_back({row, row % 3, random.normal()});
  }
  const KernelBasis basis(kernel, views, 23);
  Matrix whole(3, basis.length());
  Matrix focused = whole;
  basis.accumulate(views, moves, whole.values.data(), {});
  KernelFocus(basis, places).accumulate(views, moves, ssvm_table{focused.values.data(), focused.stride()}, {});
  for (std::size_t column = 0; column < 3; ++column) {
    for (std::uint32_t row = 0; row < 300; ++row)
      ASSERT_EQ(focused(column, row), std::ranges::count(places[column], row) > 0 ? whole(column, row) : 0);
  }
}

TEST(KernelBatch, UnderAFocusFollowsEachMoveAtItsPlacesAlone) {
  Random random(4);
  const SparseRows rows = far_clusters(300, 23, 0.5, 0, random);
  const std::vector<RowView> views = views_of(rows);
  const Formula kernel("rbf", 0.05);
  const KernelBasis basis(kernel, views, 23);
  Places places(3);
  for (std::uint32_t row = 0; row < 300; row += 3) places[row % 2].push_back(row);
  std::vector<std::uint32_t> members;
  for (std::uint32_t row = 299; row > 4; row -= 4) members.push_back(row);
  Matrix scores(3, basis.length());
  std::ranges::fill(scores.values, 1);
  KernelBatch batch(basis, members, ssvm_table{scores.values.data(), scores.stride()}, 3);
  batch.focus_on(places);
  const std::vector<Coefficient> moves{{7, 0, 0.5}, {7, 1, -2}, {11, 2, 3}};
  batch.accumulate(views, moves, KernelCache(300, basis.length(), 0, 0));
  for (const auto& [row, column, amount] : moves) {
    for (std::size_t i = 0; i < members.size(); ++i) {
      const double added = amount * plain_kernel(kernel, views[row], views[members[i]], 23);
      ASSERT_NEAR(batch.scores_from(i)(column, 0), std::ranges::count(places[column], members[i]) > 0 ? 1 + added : 1,
                  1e-13);
    }
  }
}

}  // namespace
}  // namespace ssvm::test
