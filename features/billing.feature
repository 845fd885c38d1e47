@all_personas
Feature: Billing

  Scenario: A double charge is refunded
    When the user says "I was charged twice and I want a refund"
    Then the response should contain "order number"
    When the user says "It is order A-1093"
    Then the response should contain "refund"
    And the response should contain "A-1093"

  Scenario Outline: Everyday questions get a direct answer
    When the user says "<question>"
    Then the response should contain "<answer>"

    Examples:
      | question                         | answer   |
      | Where can I download my invoice? | Invoices |
      | How much does the Pro plan cost? | $29      |
