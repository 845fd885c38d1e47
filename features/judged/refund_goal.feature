@judged
Feature: A customer with a goal

  @personas:neutral_baseline,maria_garcia
  Scenario: The customer talks freely until a refund is started
    Given the user knows:
      """
      The order number is A-1093.
      It was charged twice last week.
      """
    And the knowledge:
      """
      Any charge from the last 30 days can be refunded.
      A refund arrives within 5 business days.
      """
    When the user tries to "get a refund for a double charge" within 4 turns
    Then the goal should be achieved with "a refund is started for order A-1093"
    And the response should be grounded in the knowledge
