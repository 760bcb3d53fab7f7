#include <fmt/format.h>

#include <ssvm/labels.hpp>

#include "cli/workspace.hpp"
#include "support/random.hpp"

namespace ssvm::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

struct Tables : Workspace {
  void write_rows(const std::string& name, const std::string& head, const std::function<std::string(int)>& row) const {
    std::string text = head;
    for (int i = 0; i < 40; ++i) text += row(i) + '\n';
    write(name, text);
  }
  Outcome train(const std::string& arguments) const { return run("ssvm train -o m.h5 " + arguments); }
};

TEST(Sets, AnyMembersComeBackAsTheyWere) {
  Random random(3);
  for (int round = 0; round < 500; ++round) {
    std::vector<std::string> members(random.below(4));
    for (std::string& member : members) {
      for (std::size_t k = random.below(5); k > 0; --k) member += "a, \""[random.below(4)];
      member = fmt::format("<{}>", member);
    }
    EXPECT_EQ(members_of(set_of(members)), members);
  }
  EXPECT_THAT(members_of(R"( a ,, "b",c"d, "e)"), testing::ElementsAre("a", "\"b\"", "c\"d", "\"e"));
}

TEST_F(Tables, JsonsStringsAreLabelsWhateverTheyHold) {
  for (const auto& [label, printed] : {std::pair(R"("NA")", "NA"), std::pair(R"("Paris,TX")", "Paris,TX"),
                                       std::pair(R"(["Food, Drink", "Travel"])", R"("Food, Drink",Travel)")}) {
    const char* const other = *label == '[' ? R"(["Travel"])" : R"("Rome")";
    write_rows("t", "", [&, own = label](int i) {
      return fmt::format(R"({{"x": {}, "y": {}}})", i % 2 + i / 99.0, i % 2 == 0 ? own : other);
    });
    EXPECT_EQ(train("t").status, 0);
    const Outcome predicted = run("ssvm predict m.h5 t");
    EXPECT_EQ(lines_of(predicted.out).at(0), printed);
    EXPECT_THAT(predicted.err, AllOf(HasSubstr("40 examples: "), HasSubstr("error 0.00%")));
  }
}

TEST_F(Tables, InJsonNaNIsMissingAndTheStringNAIsAValue) {
  write_rows("t", "", [](int i) {
    return fmt::format(R"({{"x": {}, "region": {}, "y": "NaN {}"}})", i == 3 ? "NaN" : "1.5",
                       i % 4 == 0   ? R"("NA")"
                       : i % 4 == 1 ? R"("EU")"
                                    : "null",
                       i % 4 == 0);
  });
  EXPECT_THAT(train("t").err, AllOf(HasSubstr("'region' (2 values)"), HasSubstr("21 missing cells")));
  EXPECT_EQ(lines_of(ok("ssvm predict m.h5 t")).at(0), "NaN true");
}

TEST_F(Tables, AnAbsentKeyOfAnObjectOfNumbersIsZero) {
  write_rows("t", "",
             [](int i) { return fmt::format(R"({{"f": {{"k{}": 1, "w{}": 2}}, "y": "c{}"}})", i % 4, i % 7, i % 2); });
  write_rows("full", "", [](int i) {
    std::string keys;
    for (int k = 0; k < 4; ++k) keys += fmt::format(R"("k{}": {}, )", k, k == i % 4 ? 1 : 0);
    for (int k = 0; k < 7; ++k) keys += fmt::format(R"("w{}": {}, )", k, k == i % 7 ? 2 : 0);
    return fmt::format(R"({{"f": {{{}"never": 0}}, "y": "c{}"}})", keys, i % 2);
  });
  std::vector<double> optima;
  for (const std::string file : {"full", "t"}) {
    EXPECT_THAT(train(file + " --set solver.tolerance=1e-9").err, Not(HasSubstr("missing")));
    optima.push_back(shown("m.h5")[0]["primal"]);
  }
  EXPECT_NEAR(optima[0], optima[1], 1e-7 * optima[0]);
  EXPECT_EQ(ok(R"(echo '{"f": {"k1": 1, "new": 5}}' | ssvm predict m.h5 -)"), "c1\n");
  write_rows("other", "", [](int /*i*/) { return R"({"f": {"new": 1}})"; });
  EXPECT_THAT(run("ssvm predict m.h5 other").err, HasSubstr("each known key of 'f' is missing"));
}

TEST_F(Tables, AKeyThatEveryLineHadIsWatchedAsAColumnIs) {
  const auto rows_with = [](const char* key) {
    return
        [key](int i) { return fmt::format(R"({{"f": {{"{}": {}, "w": {}}}, "y": "c{}"}})", key, i % 4, i % 7, i % 2); };
  };
  write_rows("t", "", rows_with("h"));
  write_rows("renamed", "", rows_with("height"));
  EXPECT_EQ(train("t").status, 0);
  EXPECT_THAT(run("ssvm predict m.h5 renamed").err, HasSubstr("the key 'f.h' is missing"));
  EXPECT_EQ(lines_of(ok(R"(echo '{"f": {}}' | ssvm predict m.h5 -)")).size(), 1);
  for (const char* twin : {"{}", R"({{"c": "t{}"}})"}) {
    write_rows("t", "", [&](int i) {
      return fmt::format(R"({{"f": {{"w": {}, "t": {}}}, "y": "c{}"}})", i % 7, fmt::format(fmt::runtime(twin), i % 2),
                         i % 2);
    });
    EXPECT_THAT(train("t").err, HasSubstr("is the label under another name"));
  }
}

TEST_F(Tables, AFieldThatTrainingSometimesLackedMayBeAbsent) {
  write_rows("t", "", [](int i) {
    return fmt::format(R"({{"x": {}, {}"y": "c{}"}})", i % 2 + i / 99.0, i == 5 ? R"("remark": "seen", )" : "", i % 2);
  });
  EXPECT_EQ(train("t").status, 0);
  EXPECT_EQ(lines_of(ok("tail -30 t | ssvm predict m.h5 -")).size(), 30);
  EXPECT_THAT(run(R"(echo '{"remark": "seen"}' | ssvm predict m.h5 -)").err, HasSubstr("column 'x' is missing"));
}

TEST_F(Tables, AnObjectCalledLabelIsASetOfItsKeys) {
  write_rows("t", "",
             [](int i) { return fmt::format(R"({{"label": {{"k{}": 1}}, "x": {}}})", i % 2, i % 2 + i / 99.0); });
  EXPECT_EQ(train("t").status, 0);
  const Outcome predicted = run("head -1 t | ssvm predict m.h5 -");
  EXPECT_EQ(predicted.out, "label.k0\n");
  EXPECT_THAT(predicted.err, HasSubstr("error 0.00%"));
}

TEST_F(Tables, TokensMayHaveOffsets) {
  write("t", R"({"text": "Ada left", "tokens": [{"word": "Ada", "start": 0, "end": 3, "tag": "B-PER"},)"
             R"({"word": "left", "start": 4, "end": 8, "tag": "O"}]})");
  EXPECT_THAT(train("t").err, HasSubstr("tagging 'tokens.tag'"));
}

TEST_F(Tables, ATwinOfTheLabelStopsTraining) {
  for (const auto& row : std::vector<std::function<std::string(int)>>{
           [](int i) { return fmt::format("{},name{},c{}", i % 7, i % 3, i % 3); },
           [](int i) { return fmt::format("{},{},c{}", i % 7, 2 - i % 3, i % 3); },
           [](int i) { return fmt::format("{},{},{}", i % 7, i * 0.37, i * 0.37); }}) {
    write_rows("t", "x,twin,y\n", row);
    const Outcome stopped = train("t");
    EXPECT_EQ(stopped.status, 2);
    EXPECT_THAT(stopped.err, AllOf(HasSubstr("'twin' is the label"), HasSubstr("data.ignore"), HasSubstr("data.keep")));
    for (const std::string key : {"ignore", "keep"}) EXPECT_EQ(train("t --set data." + key + "=twin").status, 0);
  }
  // A column that only tells some classes apart, or tells more than the class, is a fair feature.
  write_rows("t", "coarse,fine,y\n", [](int i) { return fmt::format("a{},b{},c{}", i % 2, i % 8, i % 4); });
  EXPECT_EQ(train("t").status, 0);
  write_rows("t", "x,y1,y2\n", [](int i) { return fmt::format("{},{},{}", i % 7, i * 0.37 + i % 2, i * 0.37); });
  EXPECT_THAT(train("t").err, HasSubstr("warning: t:2: the column 'y1' nearly equals the target"));
}

TEST_F(Tables, TheKinOfTheLabelAreNoFeatures) {
  write_rows("t", "", [](int i) {
    return fmt::format(R"({{"x": {}, "cats": {{"A": {}, "B": {}}}}})", i % 7, i % 2, 1 - i % 2);
  });
  EXPECT_THAT(train("t").err, AllOf(HasSubstr("'cats.A' may be an answer too"), HasSubstr("'cats.B' from 1 other")));
  EXPECT_THAT(train("t --set data.label=cats").err,
              HasSubstr("a set of 2 columns ('cats.A' to 'cats.B') from 1 other"));
  EXPECT_EQ(run("ssvm predict m.h5 t").status, 0);

  write_rows("csv", "label,x,source\n", [](int i) { return fmt::format("c{},{},s{}", i % 2, i % 7, i % 3); });
  write_rows("json", "",
             [](int i) { return fmt::format(R"({{"label": "c{}", "x": {}, "source": "s{}"}})", i % 2, i % 7, i % 3); });
  for (const std::string file : {"csv", "json"}) {
    EXPECT_THAT(train(file).err, HasSubstr("predicting the column 'label' from 2 others"));
    EXPECT_THAT(train(file + " --set data.label=source").err, HasSubstr("'source' from 1 other"));
    EXPECT_THAT(train(file + " --set data.label=source --set data.keep=label").err,
                HasSubstr("'source' from 2 others"));
  }
}

TEST_F(Tables, SpansAndPrintedListsAreRefusedByName) {
  for (const char* spans : {R"([[0, 4, "PER"]])", R"([{"start": 0, "end": 4, "type": "PER"}])"}) {
    write_rows("t", "", [&](int /*i*/) { return fmt::format(R"({{"text": "Mira left", "label": {}}})", spans); });
    EXPECT_THAT(train("t").err, HasSubstr("t:1: the field 'label' holds character spans"));
  }
  write_rows("t", "x,tags\n", [](int i) { return fmt::format(R"({},"['B-{}', 'O']")", i % 7, i % 2); });
  EXPECT_THAT(train("t").err, HasSubstr("hold lists as Python prints them"));
  EXPECT_EQ(train("t --set data.categorical=tags").status, 0);
}

TEST_F(Tables, APredictionReplacesAnEarlierOne) {
  write("t", R"({"tokens": ["Mira", "left"], "tags": ["B-PER", "O"]})");
  train("t");
  const std::string twice = ok("ssvm predict m.h5 t | ssvm predict m.h5 -");
  EXPECT_EQ(twice.find("prediction"), twice.rfind("prediction"));
  EXPECT_EQ(nlohmann::json::parse(twice)["prediction"], nlohmann::json({"B-PER", "O"}));
}

}  // namespace
}  // namespace ssvm::test
