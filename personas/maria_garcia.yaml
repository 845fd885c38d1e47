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
    hello: hola
    hi: hola
    please: por favor
    thank you: [gracias, muchas gracias]
    thanks: gracias
    "yes": sí
    but: pero
    because: porque
    also: también
    still: todavía
    now: ahora
    again: [otra vez, one more time]
    sorry: perdón
    I need to: I have to
    I need help: necesito ayuda
    I want to: I would like to
    I don't know: no sé
    I don't understand: no entiendo
    I have a question: [I have a doubt, tengo una pregunta]
    how do I: [how I can, how I do to]
    how can I: how I can
    where can I: where I can
    what can I: what I can
    why was I: why I was
    why am I: why I am
    why can't I: why I can't
    why do I: why I
    is it possible: is possible
    is there: there is
    how long does it take: how much time it takes
    how long will it take: how much time it will take
    tell me: explain me
    log in: [enter, iniciar sesión]
    log in to: enter to
    log into: enter to
    sign in: [enter, iniciar sesión]
    sign in to: enter to
    doesn't work: no funciona
    isn't working: no funciona
    is not working: no funciona
    password: [contraseña, clave]
    my password: [mi contraseña, my contraseña, my clave]
    username: usuario
    account: cuenta
    my account: [mi cuenta, my cuenta]
    email: correo
    email address: correo
    phone: [celular, teléfono]
    address: dirección
    app: aplicación
    code: código
    card: tarjeta
    my card: [mi tarjeta, my tarjeta]
    credit card: tarjeta de crédito
    debit card: tarjeta de débito
    bank: banco
    money: dinero
    cash: efectivo
    ATM: cajero
    payment: pago
    payments: pagos
    a charge: a cobro
    this charge: this cobro
    fee: comisión
    fees: comisiones
    a transfer: [a transferencia, a transference]
    my transfer: [my transferencia, my transference]
    the transfer: la transferencia
    a refund: [a reembolso, a devolución]
    my refund: my reembolso
    the refund: el reembolso
    withdraw: take out
    withdrawal: retiro
    balance: saldo
    statement: estado de cuenta
    exchange rate: tipo de cambio
    currencies: monedas
    bill: [factura, recibo]
    invoice: factura
    receipt: recibo
    subscription: suscripción
    price: precio
    purchase: compra
    my order: [mi pedido, my pedido]
    the order: el pedido
    package: paquete
    delivery: entrega
    appointment: cita
    reservation: reserva
    flight: vuelo
    problem: problema
    pending: pendiente
    declined: rejected
    locked: [bloqueada, blocked]
    stolen: robbed
    is wrong: is not correct
    update my: actualize my
    identity: identidad
  padding:
    rate: 50%
    before: ["Hola,", "Buenas,", "Hola, buenos días.", "Disculpe,", "Una pregunta,", "Mire,"]
    after: [Gracias., Muchas gracias., "Me puede ayudar?", Por favor., "Gracias, muy amable."]
