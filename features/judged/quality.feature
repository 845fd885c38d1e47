@judged
Feature: Quality of the answers

  Scenario: Cancelling is explained well
    When the user says "How do I cancel my subscription?"
    Then the response should satisfy "says where to cancel, and does not argue"
    And the "helpfulness" score should be at least 4
    And the rubric "support" should score at least 0.8

  @dataset:questions.jsonl
  Scenario Outline: Answers agree with the help centre
    When the user says "<question>"
    Then the response should agree with "<answer>"
