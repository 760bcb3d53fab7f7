#include <atomic>
#include <thread>

#include "harness/harness.hpp"
#include "store/claim.hpp"
#include "store/folder.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

namespace ssvm::test {
namespace {

TrialResult small_trial() {
  TrialResult result;
  result.record.id = "abc";
  result.record.settings = {{"objective.c", 0.1}, {"data.train", "é.txt"}};
  result.record.summary = {{1.5, 3, 10, 9}, "converged", "", {{0.5, 1, 20, 0}}};
  result.record.metric_kinds = {{"loss"}};
  result.record.metrics["test"] = {{"loss", 0.25}};
  result.held_out["test"] = {{{1, 4}}, {0, 2}, {"a", "b"}, {"a", "a"}};
  StoredModel& model = result.model.emplace();
  model.fitted.labels = {"a", "b"};
  model.block_names = {"unary", "pairwise", "transition"};
  model.encoding.feature_ids = {3, 9, UINT64_MAX};
  model.loss = {"cost-matrix", "1", {{"file", "costs.csv", "a,b\n"}}};
  model.weights.input = Matrix(3, 2);
  model.weights.input(2, 1) = 0.7;
  return result;
}

StoredModel wide_model() {
  StoredModel model;
  model.block_names = {"unary", "pairwise", "transition"};
  model.encoding.feature_ids.resize(5000);
  return model;
}

void load_all(const std::string& path) {
  const TrialRecord record = load_record(path);
  EXPECT_EQ(record.settings, small_trial().record.settings);
  EXPECT_EQ(record.summary.gap(), 0.1);
  EXPECT_EQ(record.summary.trace.at(0).primal, 20);
  EXPECT_EQ(record.metric("test", "loss"), 0.25);
  const StoredModel model = load_model(path);
  EXPECT_THAT(model.encoding.feature_ids, ElementsAre(3, 9, UINT64_MAX));
  EXPECT_EQ(model.loss.options.at(0).content, "a,b\n");
  EXPECT_EQ(model.weights.input(2, 1), 0.7);
  EXPECT_THAT(load_predictions(path, "test").predicted, ElementsAre("a", "b"));
}

TEST(Store, ATrialComesBackWholeAndOpensInH5dump) {
  const Scratch scratch;
  save_trial(scratch / "t.h5", small_trial());
  load_all(scratch / "t.h5");
  EXPECT_THAT(scratch.ok("h5dump -d /model/weights/unary t.h5"),
              AllOf(HasSubstr("( 2, 3 )"), HasSubstr("(1,0): 0, 0, 0.7")));
  EXPECT_THAT(scratch.ok("h5dump -a /format_version t.h5"), HasSubstr("(0): 4"));
}

TEST(Store, LargeSparseSupportVectorsStaySparse) {
  const Scratch scratch;
  TrialResult result = small_trial();
  StoredModel model = wide_model();
  SparseRows& vectors = model.weights.expansion.emplace().support_vectors;
  vectors.width = 5000;
  for (std::size_t r = 0; r < 500; ++r, vectors.end_row()) vectors.add(7 * r, 0.5);
  model.weights.input = Matrix(500, 1);
  result.model = model;
  save_trial(scratch / "t.h5", result);
  EXPECT_LT(fs::file_size(scratch / "t.h5"), 200000);
  EXPECT_EQ(load_model(scratch / "t.h5").weights.expansion.value_or(Expansion{}).support_vectors.column,
            vectors.column);
}

TEST(Store, WeightsThatAreMostlyZeroTakeLittleRoom) {
  const Scratch scratch;
  TrialResult result = small_trial();
  StoredModel model = wide_model();
  model.weights.input = Matrix(5000, 20);
  for (std::size_t r = 0; r < 5000; ++r) model.weights.input(r, r % 20) = 1 / (1 + static_cast<double>(r));
  result.model = model;
  save_trial(scratch / "t.h5", result);
  EXPECT_LT(fs::file_size(scratch / "t.h5"), 200000);
  EXPECT_EQ(load_model(scratch / "t.h5").weights.input.values, model.weights.input.values);
}

TEST(Store, DamageIsRefusedOrHarmless) {
#ifdef __SANITIZE_ADDRESS__
  const __lsan::ScopedDisabler hdf5_leaks_a_little_on_a_bad_checksum;
#endif
  const Scratch scratch;
  save_trial(scratch / "t.h5", small_trial());
  const std::string bytes = scratch.read("t.h5");
  int refused = 0;
  for (std::size_t at = 0; at < bytes.size(); at += 53) {
    std::string damaged = bytes;
    damaged[at] ^= 0x10;
    try {
      SCOPED_TRACE(at);
      load_all(scratch.write("damaged.h5", damaged));
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 50);
  for (const std::string& text : {bytes.substr(0, bytes.size() / 2), std::string("1 1:1\n"), std::string()}) {
    EXPECT_THAT(refusal([&] { load_model(scratch.write("m.h5", text)); }),
                HasSubstr("m.h5: the file is damaged, or is not an ssvm trial file"));
  }
}

TEST(Store, ForeignAndNewerFilesAreRefused) {
  const Scratch scratch;
  scratch.ok("h5mkgrp foreign.h5 model");
  EXPECT_THAT(refusal([&] { load_model(scratch / "foreign.h5"); }), HasSubstr("not an ssvm trial file"));
  // Version 99, with nothing else in it.
  EXPECT_THAT(refusal([&] { load_model(source_path("tests/store/from-the-future.h5")); }),
              HasSubstr("format version is 99, and this ssvm reads up to 4"));
}

TEST(Store, AFailedWriteLeavesTheOldFileAndNothingElse) {
  const Scratch scratch;
  save_trial(scratch / "t.h5", small_trial());
  TrialResult broken = small_trial();
  if (broken.model) broken.model->weights.input(0, 0) = NAN;
  EXPECT_THROW(save_trial(scratch / "t.h5", broken), std::runtime_error);
  load_all(scratch / "t.h5");
  EXPECT_EQ(scratch.ok("ls"), "t.h5\n");
}

TEST(Store, OneThreadAtATimeIsInsideTheLibrary) {
  const Scratch scratch;
  std::atomic<int> inside = 0;
  const auto linger = [&](const h5::Group& /*root*/) {
    EXPECT_EQ(++inside, 1);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    --inside;
  };
  const auto use = [&](const std::string& name) {
    for (int round = 0; round < 5; ++round) {
      h5::write_file(scratch / name, "test", linger);
      h5::read_file(scratch / name, "test", linger);
    }
  };
  const std::jthread other(use, "a.h5");
  use("b.h5");
}

TEST(Claim, IsExclusiveAndShowsADeath) {
  const Scratch scratch;
  {
    const Claim first = Claim::wait_for(scratch / "m");
    EXPECT_FALSE(first.was_abandoned());
    first.mark_running();
    EXPECT_FALSE(Claim::try_to_take(scratch / "m"));
    fs::copy(scratch / "m", scratch / "left-behind");
  }
  EXPECT_FALSE(Claim::wait_for(scratch / "m").was_abandoned());
  EXPECT_TRUE(Claim::wait_for(scratch / "left-behind").was_abandoned());
}

}  // namespace
}  // namespace ssvm::test
