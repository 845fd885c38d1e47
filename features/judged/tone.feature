@judged
Feature: Tone and outcome

  @all_personas
  Scenario: A password reset ends well
    When the user says "I forgot my password"
    And the user says "My email is sam@example.com"
    Then the sentiment should be positive
    And the goal should be achieved with "a reset link is sent to the customer's email address"
