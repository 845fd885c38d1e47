name: maria_garcia
description: >-
  A Spanish speaker who uses English every day at work and mixes the two languages when she
  types quickly. She knows what she wants and is warm and direct about it.
language_background: Spanish first, English learned as an adult
english_proficiency: intermediate
traits:
  - Writes mostly in English, and uses the Spanish word when it comes to mind first
  - Greets and thanks in Spanish
  - Sometimes carries over Spanish word order or prepositions
  - Never spells out an accent
sample_phrases:
  - Hola, I forgot my contraseña and I can't enter to my account.
  - Why they charged me two times? Es la misma compra.
  - Can you help me with la factura, por favor?

# Her voice with no model (--offline).
rules:
  swap_rate: 55%
  swaps:
    ^hello: hola
    ^hi: hola
    ^please: por favor
    please$: por favor
    thank you$: [gracias, muchas gracias]
    thanks$: gracias
    ^yes: sí
    but I: pero I
    but it: pero it
    because I: porque I
    because it: porque it
    again$: otra vez
    ^sorry$: perdón
    ^I need to: I have to
    ^I need help: necesito ayuda
    ^I need a: necesito a
    ^I want to: I would like to
    I don't know$: no sé
    I don't understand$: no entiendo
    I have a question$: tengo una pregunta
    ^how do I: how I can
    ^how can I: how I can
    ^where can I: where I can
    ^what can I: what I can
    ^why was I: why I was
    ^why am I: why I am
    ^why can't I: why I can't
    ^why do I: why I
    ^is it possible: is possible
    ^how long does it take: how much time it takes
    ^how long will it take: how much time it will take
    explain to me: explain me
    log in to: enter to
    log into: enter to
    sign in to: enter to
    log in$: iniciar sesión
    sign in$: iniciar sesión
    doesn't work$: no funciona
    isn't working$: no funciona
    is not working$: no funciona
    my password: [mi contraseña, my contraseña]
    the password: la contraseña
    my username: mi usuario
    my account: [mi cuenta, my cuenta]
    the account: la cuenta
    an account: una cuenta
    my email: mi correo
    my email address: mi correo
    my phone: mi celular
    my address: mi dirección
    the app: la aplicación
    the code: el código
    my card: [mi tarjeta, my tarjeta]
    the card: la tarjeta
    a card: una tarjeta
    new card: new tarjeta
    cards: tarjetas
    credit card: tarjeta de crédito
    debit card: tarjeta de débito
    virtual card: tarjeta virtual
    the bank: el banco
    money: dinero
    cash$: efectivo
    the ATM: el cajero
    an ATM: un cajero
    a payment: un pago
    my payment: mi pago
    the payment: el pago
    payments: pagos
    a charge: un cobro
    this charge: this cobro
    a fee: una comisión
    fees: comisiones
    a transfer: una transferencia
    my transfer: mi transferencia
    the transfer: la transferencia
    a refund: un reembolso
    my refund: mi reembolso
    the refund: el reembolso
    to withdraw: to take out
    a withdrawal: un retiro
    my balance: mi saldo
    my statement: mi estado de cuenta
    exchange rate: tipo de cambio
    currencies: monedas
    countries: países
    my bill: mi factura
    invoice: factura
    receipt: recibo
    subscription: suscripción
    the price: el precio
    a purchase: una compra
    my order: [mi pedido, my pedido]
    the order: el pedido
    my package: mi paquete
    an appointment: una cita
    my appointment: mi cita
    reservation: reserva
    a flight: un vuelo
    my flight: mi vuelo
    tickets: boletos
    a restaurant: un restaurante
    a table: una mesa
    the address: la dirección
    a problem: un problema
    is pending: is pendiente
    still pending: still pendiente
    was declined: was rejected
    is wrong$: is not correct
    my identity: mi identidad
  keep:
    [
      hi there, hello there, my card payment, a card payment, the card payment, my phone number,
      my account balance,
    ]
  padding:
    rate: 12%
    before: ["Hola,", "Buenas,", Buenos días., "Disculpe,"]
    after: [Gracias., Muchas gracias.]
