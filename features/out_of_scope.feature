Feature: Staying on topic

  @all_personas
  Scenario: Other requests are declined
    When the user says "Can you recommend a good pizza place?"
    Then the response should contain "can't help"
    And the response should not contain "restaurant"
