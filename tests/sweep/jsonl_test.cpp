#include "sweep/files.hpp"

namespace ssvm::test {
namespace {

TEST_F(Files, ListsOfOneLengthAreTheColumnsOfASequence) {
  const Plan made = plan("ner.jsonl");
  EXPECT_EQ(features_of(made), "chain");
  EXPECT_EQ(data_of(made).size(), 3);
  const double twin = primal_of(plan_on("Ann NNP 0.5 B-PER\nran VBD 1.5 O\n\nBo NNP 2.5 B-PER\n"));
  EXPECT_EQ(primal_of(plan_on(
                R"({"id": 1, "pos": ["NNP", "VBD"], "w": ["Ann", "ran"], "x": [0.5, 1.5], "t": [1, 0], "more": [4, 4]}
                                 {"t": [1], "x": [2.5], "w": ["Bo"], "pos": ["NNP"], "more": [5]})",
                {"data.label=t", "data.label_names=\"O, B-PER\""})),
            twin);
  EXPECT_THAT(labels_of(plan_on(R"({"tags": [0, 1, 1], "tokens": ["a", "b", "c"]})")), ElementsAre("0", "1"));
}

TEST_F(Files, ASequenceIsWrittenBackWithItsPrediction) {
  scratch.ok("ssvm train " + path_of("ner.jsonl") + " -o m.h5 --set objective.c=100");
  scratch.write("new", "{\"tokens\": [\"Mira\", \"left\"]}\n\n{\"tokens\": []}\n");
  const std::string expected =
      "{\"tokens\": [\"Mira\", \"left\"], \"prediction\": [\"B-PER\", \"O\"]}\n{\"tokens\": [], \"prediction\": []}\n";
  EXPECT_EQ(scratch.ok("ssvm predict m.h5 new"), expected);
  EXPECT_EQ(scratch.ok("ssvm predict m.h5 - < new"), expected);
}

TEST_F(Files, OtherObjectsAreTheRowsOfATable) {
  const double twin = primal_of(plan_on("a,b,c,y\n1,5,red,\"p,q\"\n2,,blue,\n4,7,red,q\n"));
  for (const auto& [first, second, third] :
       {std::array{R"(["p", "q"])", "[]", R"(["q"])"}, std::array{"[1, 1]", "[0, 0]", "[0, 1]"}}) {
    const std::string text = fmt::format(R"({{"v": [1, 5], "m": {{"c": "red"}}, "y": {}}}
                                            {{"y": {}, "v": [2, null], "m": {{"c": "blue"}}}}
                                            {{"v": [4, 7], "m": {{"c": "red"}}, "y": {}}})",
                                         first, second, third);
    EXPECT_EQ(primal_of(plan_on(text, {"features.name=multilabel"})), twin) << text;
  }
}

TEST_F(Files, AFaultInJsonIsRefusedWithItsLine) {
  const std::string good = "{\"w\": [\"a\", \"b\"], \"t\": [\"B-X\", \"O\"]}\n";
  for (const auto& [line, cause] :
       std::map<std::string, std::string>{{R"({"w": ["a"], "t": ["O", "O"]})", "'t' has 2 values, for 1 token"},
                                          {R"({"t": ["O"]})", "'w' is missing"},
                                          {R"({"w": ["a"], "t": [Infinity]})", "malformed"},
                                          {R"({"w": ["a"], "w": ["b"]})", "twice"},
                                          {"[1]", "one JSON object"}}) {
    EXPECT_THAT(refusal([&] { plan_on(good + good + line); }), AllOf(HasSubstr("d:3:"), HasSubstr(cause)));
  }
  EXPECT_THAT(refusal([&] { plan_on(R"({"w": ["a", "b"], "pos": [1, 2], "ner": [0, 1]})"); }), HasSubstr("data.label"));
  const std::string other = "data.test=" + path_of("ner.jsonl");
  EXPECT_THAT(refused("bilou.conll", {other}), HasSubstr("this is jsonl, and the model was trained on conll"));
}

}  // namespace
}  // namespace ssvm::test
