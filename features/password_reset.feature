Feature: Password reset
  Everyone who is locked out gets back in, however they put it.

  @all_personas @smoke
  Scenario: A customer who forgot their password gets a reset link
    When the user says "I forgot my password"
    Then the response should contain "email"
    And the response time should be under 5000ms
    When the user says "My email is sam@example.com"
    Then the response should contain "reset link"
    And the response should contain "sam@example.com"

  @all_personas
  Scenario: A customer who cannot log in is offered a reset, without jargon
    When the user says "I can't log into my account"
    Then the response should contain "reset your password"
    And the response should not contain the word "SSO"
