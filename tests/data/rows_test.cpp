#include <algorithm>
#include <numeric>

#include "data/merged_columns.hpp"
#include "data/scaling.hpp"
#include "harness/harness.hpp"
#include "support/random.hpp"

namespace ssvm::test {
namespace {

const std::vector<std::string> labels{"a", "b", "a"};

std::vector<double> filled_in(const ssvm_rows& run) {
  std::vector<double> values(run.count * run.width);
  for (std::size_t r = 0; r < run.count; ++r) {
    for (std::size_t k = run.start[r]; k < run.start[r + 1]; ++k) values[r * run.width + run.column[k]] = run.value[k];
  }
  return values;
}

TEST(Rows, ViewTheCallersArraysWithoutCopyingThem) {
  const std::vector<double> dense{1, 0, 2, 3, 0, 4};
  const std::vector<std::size_t> start{0, 1, 3, 4};
  const std::vector<std::uint32_t> column{0, 0, 1, 1};
  const std::vector<double> sparse{1, 2, 3, 4};
  for (const Rows& rows : {Rows::dense(dense, 2), Rows::sparse(start, column, sparse, 2)}) {
    const Dataset data = Dataset::of(rows, labels, {0, 1, 3});
    EXPECT_THAT(data.rows.values().data(), testing::AnyOf(dense.data(), sparse.data()));
    EXPECT_THAT(filled_in(data.rows.run(1, 2)), ElementsAre(2, 3, 0, 4));
    const Scaling means = Scaling::fit(Scale::none, data.rows, data.example_start, data.all());
    EXPECT_EQ(means.apply(data.rows).values().data(), data.rows.values().data());
  }
}

TEST(Rows, ArraysThatDoNotAgreeAreRefused) {
  const std::vector<double> values{1, 2, HUGE_VAL};
  const std::vector<std::size_t> start{0, 2};
  const std::vector<std::uint32_t> falling{1, 0};
  const Rows finite = Rows::dense(std::span(values).first(2), 1);
  EXPECT_THAT(refusal([&] { Rows::dense(values, 2); }), HasSubstr("3 values do not make rows of 2"));
  EXPECT_THAT(refusal([&] { Rows::sparse(start, falling, finite.values(), 2); }), HasSubstr("row 0 must ascend"));
  EXPECT_THAT(refusal([&] { Dataset::of(Rows::dense(values, 1), labels); }),
              HasSubstr("example 2: a value is infinite"));
  EXPECT_THAT(refusal([&] { Dataset::of(finite, labels); }), HasSubstr("3 labels for 2 rows"));
  EXPECT_THAT(refusal([&] { Dataset::of(finite, {}, {0, 1}); }), HasSubstr("starts must rise"));
  EXPECT_THAT(refusal([&] { Dataset::of(finite, {}, {}, {1, -1}); }), HasSubstr("example 1: the weight -1"));
  EXPECT_THAT(refusal([&] { Dataset::of(finite, {}, {}, {0, 0}); }), HasSubstr("the weight zero"));
}

double product(RowView row, const std::vector<double>& dense) {
  double sum = 0;
  for (std::size_t k = 0; k < row.size; ++k) sum += row.value[k] * dense[row.column[k]];
  return sum;
}

TEST(MergedColumns, KeepEveryScoreAndTheNormOfTheWeights) {
  Random random(1);
  for (int trial = 0; trial < 50; ++trial) {
    RowCollector collector;
    for (int r = 0; r < 8; ++r) {
      std::vector<Feature> row;
      for (std::uint64_t id = 0; id < 200; ++id) {
        if (random.below(8) == 0) row.push_back({id, random.below(6) == 0 ? 2.0 : 1.0});
      }
      collector.add(row);
    }
    const Rows rows = std::move(collector).finish();
    const MergedColumns merged = MergedColumns::of(rows).value_or(MergedColumns{});
    ASSERT_EQ(merged.target.size(), rows.width());
    ASSERT_LT(merged.rows.width(), rows.width());
    std::vector<double> w(merged.rows.width());
    std::ranges::generate(w, [&] { return random.normal(); });
    std::vector<double> spread(rows.width());
    for (std::size_t j = 0; j < spread.size(); ++j) spread[j] = merged.share[j] * w[merged.target[j]];
    for (std::size_t r = 0; r < rows.count(); ++r)
      EXPECT_NEAR(product(rows[r], spread), product(merged.rows[r], w), 1e-12);
    EXPECT_NEAR(std::inner_product(w.begin(), w.end(), w.begin(), 0.0),
                std::inner_product(spread.begin(), spread.end(), spread.begin(), 0.0), 1e-12);
  }
}

}  // namespace
}  // namespace ssvm::test
